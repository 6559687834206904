"""The repositories that one line touches, opened once and only when a question needs git."""

from __future__ import annotations

import os
import time

from agentgate_hooks import state
from agentgate_hooks.git.location import Location, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.git.repo import Repo
    from agentgate_hooks.guard.git_args.call import GitCall

_A_DAY = 24 * 3600
_NO = ("false", "no", "off", "0", "")
_CONFIG_FILES = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM")


class Repositories:
    def __init__(self, deadline: float) -> None:
        self.deadline = deadline if deadline - time.monotonic() < _A_DAY else None  # select() takes no infinity
        self._stored: dict[tuple[str | None, ...], dict[str, list[str]]] = {}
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

    def stored(self, call: GitCall) -> dict[str, list[str]]:
        """Every setting in git's files, by lower-case key."""
        from agentgate_hooks.git.process import GitProcess, fields

        location = call.location
        files = {name: call.path(call.variables[name]) for name in _CONFIG_FILES if name in call.variables}
        key = (location.git_dir, *files.values())
        if key not in self._stored:
            variables = {**files, "GIT_DIR": location.git_dir or os.devnull}
            listing = GitProcess("/", ("config", "-z", "--list"), variables, deadline=self.deadline).output()
            self._stored[key] = {}
            rows = fields(listing)
            own = rows.index(f"core.hookspath\n{os.devnull}") if f"core.hookspath\n{os.devnull}" in rows else None
            for row in rows[:own]:  # the rest are the settings that agentgate itself gives git
                name, has_value, value = row.partition("\n")
                self._stored[key].setdefault(name.lower(), []).append(value if has_value else "true")
        return self._stored[key]

    def setting(self, call: GitCall, key: str) -> str | None:
        given = {**self.configured, **call.settings}
        return given[key.lower()] if key.lower() in given else self.stored(call).get(key.lower(), [None])[-1]

    def enabled(self, call: GitCall, key: str, default: bool = False) -> bool:
        value = self.setting(call, key)
        return default if value is None else value.lower() not in _NO

    def submodules(self, location: Location, recursive: bool) -> list[Location]:
        """Those that are checked out."""
        if not location.git_dir or not os.path.exists(os.path.join(location.root, ".gitmodules")):
            return []
        found = []
        for row in self.open(location).fields("ls-files", "-sz"):
            if row.startswith("160000"):
                root = os.path.join(location.root, row.partition("\t")[2])
                if (inner := locate(root)).root == root and inner.git_dir:
                    found += [inner, *(self.submodules(inner, True) if recursive else ())]
        return found
