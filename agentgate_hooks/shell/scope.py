"""What a shell knows at one point of a line: its folder, its variables and its options."""

from __future__ import annotations

import os

from agentgate_hooks.harness_specs import PROJECT_VARIABLES
from agentgate_hooks.shell.commands import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

SEPARATOR = "\ud8ff"
"""Separates the members of an array, and of `$@`."""
GLOB_OPTIONS = "glob options"
"""Set among the variables once the line has changed how globs match."""
_SAME_FOR_THE_AGENT = ("HOME", "TMPDIR", "USER", "AGENTGATE_STATE_DIR", "AGENTGATE_VERDICT", *PROJECT_VARIABLES)
"""Variables whose value in the hook is also their value in the agent's shell."""
_MAX_FOLDERS = 8


class Scope:
    """Never changed in place. After a branch, it holds every folder that the shell may be in."""

    def __init__(
        self, folders: tuple[str, ...], variables: Mapping[str, str] = {}, exported: frozenset[str] = frozenset()
    ) -> None:
        self.folders, self.variables, self.exported = folders, variables, exported

    @property
    def folder(self) -> str:
        return self.folders[0] if len(self.folders) == 1 else os.path.join(self.folders[0], UNKNOWN)

    @property
    def environment(self) -> dict[str, str]:
        return {name: self.variables[name] for name in self.exported if name in self.variables}

    def value(self, name: str) -> str:
        if name in self.variables:
            return self.variables[name]
        if name in ("PWD", "IFS"):
            return self.folder if name == "PWD" else " \t\n"
        return os.environ.get(name, UNKNOWN) if name in _SAME_FOR_THE_AGENT else UNKNOWN

    def setting(self, variables: Mapping[str, str], export: bool = False) -> Scope:
        exported = self.exported.union(variables) if export else self.exported
        return Scope(self.folders, {**self.variables, **variables}, exported)

    def moved(self, folders: tuple[str, ...]) -> Scope:
        return Scope(folders, {**self.variables, "OLDPWD": self.folder}, self.exported)

    def with_arguments(self, arguments: list[str]) -> Scope:
        """Return the scope with new positional parameters."""
        known = not any(UNKNOWN in word for word in arguments)  # an unknown word may be any number of words
        numbered = {str(n): "" if known else UNKNOWN for n in range(1, 10)}
        numbered.update((str(n), word) for n, word in enumerate(arguments, 1))
        return self.setting({**numbered, "@": SEPARATOR.join(arguments), "*": " ".join(arguments)})


def merged(*scopes: Scope | None) -> Scope | None:
    """Return what is true whichever branch was taken. None stands for a branch that ends before this point."""
    live = [scope for scope in scopes if scope]
    if len(live) < 2 or all(scope is live[0] for scope in live):
        return live[0] if live else None
    folders = tuple(dict.fromkeys(folder for scope in live for folder in scope.folders))
    if len(folders) > _MAX_FOLDERS:
        folders = (*folders[: _MAX_FOLDERS - 1], os.path.join(folders[-1], UNKNOWN))
    variables = {}
    for name in {name for scope in live for name in scope.variables}:
        values = {scope.variables.get(name) for scope in live}
        variables[name] = (values.pop() or "") if len(values) == 1 else UNKNOWN
    return Scope(folders, variables, frozenset().union(*(scope.exported for scope in live)))
