"""The job's token: how git is given it, and how it is taken out of git's settings while the change's code runs."""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from agentgate_hooks import state
from agentgate_hooks.git import config
from agentgate_hooks.git.repo import Repo

_HEADER = re.compile(rb"""extraheader\s*=\s*"?authorization:.*""", re.I)
_PASSWORD = re.compile(rb"(?<=://)[^/@\s:]*:[^/@\s]+@")
_MIN_LENGTH = 8


class Token(NamedTuple):
    secret: str = ""
    user: str = ""
    server: str = ""

    @property
    def basic(self) -> str:
        """The token as HTTP's basic authentication sends it, and as a checkout stores it."""
        return base64.b64encode(os.fsencode(f"{self.user}:{self.secret}")).decode()

    @property
    def spellings(self) -> list[bytes]:
        # A dummy token of a few letters would be found in every other path.
        return [os.fsencode(self.secret), self.basic.encode()] if len(self.secret) >= _MIN_LENGTH else []

    def occurs_in(self, data: bytes) -> bool:
        return any(spelling in data for spelling in self.spellings)

    def added_to(self, repo: Repo) -> Repo:
        """Return the repository with the token for this server alone, in git's environment and so never on disk."""
        if not self.secret or not self.server:
            return repo
        key = f"http.{self.server}/.extraheader"
        # The empty value drops a header that the checkout stored: the server refuses two.
        return repo.using(**config.as_variables([(key, ""), (key, f"AUTHORIZATION: basic {self.basic}")]))


@contextmanager
def hidden(repo: Repo, token: Token) -> Iterator[None]:
    """Remove every credential from the checkout's settings, and from the user's only this token, for a while."""
    with ExitStack() as undo:
        for path, belongs_to_checkout in _config_files(repo).items():
            before = after = state.read(path) or b""
            if belongs_to_checkout:
                after = _PASSWORD.sub(b"", _HEADER.sub(b"", after))
            for spelling in token.spellings:
                after = after.replace(spelling, b"")
            if after != before:
                mode = os.stat(path).st_mode & 0o777
                state.write(path, after, mode)
                undo.callback(state.write, path, before, mode)
        yield


def _config_files(repo: Repo) -> dict[str, bool]:
    """Return each file that may hold a credential, and whether it belongs to the checkout or a submodule of it."""
    files = {os.path.expanduser("~/.git-credentials"): False}
    files.update({path: scope in ("local", "worktree") for path, scope in config.files(repo).items()})
    for folder, subfolders, names in os.walk(os.path.join(repo.git_dir, "modules")):
        if "config" in names and "HEAD" in names:
            files[os.path.join(folder, "config")] = True
            subfolders[:] = [name for name in subfolders if name == "modules"]
    return {os.path.realpath(path): own for path, own in files.items() if os.access(path, os.R_OK)}
