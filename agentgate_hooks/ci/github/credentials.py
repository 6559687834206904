"""Take the credentials that a checkout stored out of git's settings while the change's code runs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from agentgate_hooks import state
from agentgate_hooks.ci.github.origin import basic
from agentgate_hooks.git.repo import Repo

_HEADER = re.compile(rb"""extraheader\s*=\s*"?authorization:.*""", re.I)
_PASSWORD = re.compile(rb"(?<=://)[^/@\s:]*:[^/@\s]+@")
_SHORTEST = 8


def _forms(token: str) -> list[bytes]:
    # A few letters, as in a trial run, would be found in every other path.
    return [os.fsencode(token), basic(token).encode()] if len(token) >= _SHORTEST else []


def enforced(data: bytes, token: str) -> bool:
    return any(form in data for form in _forms(token))


@contextmanager
def hidden(repo: Repo, token: str) -> Iterator[None]:
    """The checkout's own settings lose any credential. The user's lose only this token: a check may need the others."""
    with ExitStack() as undo:
        for path, is_checkouts in _files(repo).items():
            before = after = state.read(path) or b""
            if is_checkouts:
                after = _PASSWORD.sub(b"", _HEADER.sub(b"", after))
            for form in _forms(token):
                after = after.replace(form, b"")
            if after != before:
                mode = os.stat(path).st_mode & 0o777
                state.write(path, after, mode)
                undo.callback(state.write, path, before, mode)
        yield


def _files(repo: Repo) -> dict[str, bool]:
    """Included files too: actions/checkout keeps its header in one outside the workspace."""
    listing = repo.fields("config", "--list", "--show-scope", "--show-origin", "--name-only", "-z")
    files = {os.path.expanduser("~/.git-credentials"): False}
    for scope, source in zip(listing[::3], listing[1::3], strict=True):
        if source.startswith("file:"):
            files[os.path.join(repo.root, source.removeprefix("file:"))] = scope in ("local", "worktree")
    for folder, inner, names in os.walk(os.path.join(repo.git_dir, "modules")):
        if "config" in names and "HEAD" in names:
            files[os.path.join(folder, "config")] = True
            inner[:] = [name for name in inner if name == "modules"]
    return {os.path.realpath(path): own for path, own in files.items() if os.access(path, os.R_OK)}
