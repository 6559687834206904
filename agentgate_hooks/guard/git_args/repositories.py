"""The repositories that one line touches, opened once and only when a question needs git."""

from __future__ import annotations

import os
import time

from agentgate_hooks import spelling, state
from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.guard.git_args.call import GitCall, canonical_key, locate_any
from agentgate_hooks.shell.commands import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.git.repo import Repo

_A_DAY = 24 * 3600
_CONFIG_FILES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")


class Repositories:
    """Opens repositories and reads their settings, within one deadline."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline if deadline - time.monotonic() < _A_DAY else None  # select() takes no infinity
        self._stored: dict[tuple[str | None, ...], list[tuple[str, str]]] = {}
        self.configured: dict[str, str] = {}
        """What `git config` steps of the line have set."""

    def open(self, location: Location) -> Repo:
        from agentgate_hooks.git.repo import Repo

        assert location.git_dir and location.common_dir
        config = (state.read(os.path.join(location.common_dir, "config")) or b"").lower().replace(b" ", b"")
        object_format = "sha256" if b"objectformat=sha256" in config else "sha1"
        # Asking a partial clone whether it has an object must not download it.
        variables = {"GIT_NO_LAZY_FETCH": "1"}
        return Repo(location.root, location.git_dir, location.common_dir, object_format, variables, self.deadline)

    def settings(self, call: GitCall) -> list[tuple[str, str]]:
        """Return each key and value that a command would see, those that the line sets last."""
        from agentgate_hooks.git import config

        files = {name: call.path(call.variables[name]) for name in _CONFIG_FILES if name in call.variables}
        key = (call.location.git_dir, *files.values())
        if key not in self._stored:
            self._stored[key] = config.read_all(call.location.git_dir, files, self.deadline)
        return [*self._stored[key], *self.configured.items(), *call.settings.items()]

    def values(self, call: GitCall, key: str) -> list[str]:
        """Return every value of a key that may have several."""
        key = canonical_key(key)
        return [value for name, value in self.settings(call) if name == key]

    def setting(self, call: GitCall, key: str) -> str | None:
        values = self.values(call, key)
        return values[-1] if values else None

    def enabled(self, call: GitCall, key: str, default: bool = False) -> bool:
        from agentgate_hooks.git.repo import is_true

        value = self.setting(call, key)
        return default if value is None else is_true(value)

    def alias(self, call: GitCall) -> str | None:
        """Return what the subcommand is an alias for. Newer gits also read `alias.NAME.command`."""
        name = call.subcommand
        keys = (f"alias.{name.lower()}", f"alias..{name.lower()}", f"alias.{name}.command")
        return next((value for key, value in reversed(self.settings(call)) if key in keys), None)

    def local_remote(self, call: GitCall, remote: str) -> Repo | None:
        """Return a remote that is a folder on this machine. The guard contacts no other."""
        url = (self.setting(call, f"remote.{remote}.url") or remote).removeprefix("file://")
        if UNKNOWN in url or ":" in url:
            return None
        folder = spelling.real(os.path.join(call.location.root, url))
        location = locate_any(folder)
        return self.open(location) if location.git_dir and location.root == folder else None

    def submodules(self, location: Location, recursive: bool) -> list[Location]:
        """Return the submodules that are checked out."""
        if not location.git_dir or not os.path.exists(os.path.join(location.root, ".gitmodules")):
            return []
        from agentgate_hooks.git.index import Index

        found = []
        for path in Index.of(self.open(location), strict=False).listing().submodules():
            root = os.path.join(location.root, path)
            if (inner := locate(root)).root == root and inner.git_dir:
                found.append(inner)
                if recursive:
                    found += self.submodules(inner, recursive)
        return found
