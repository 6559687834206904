"""One git command: where it runs, with which settings, and its subcommand."""

from __future__ import annotations

import os
from functools import cached_property

from agentgate_hooks import spelling
from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.guard.git_args.options import Options
from agentgate_hooks.guard.subcommands import NOT_KNOWN, SUBCOMMANDS, UNLISTED, split_global_options
from agentgate_hooks.shell.commands import UNKNOWN, Command, resolve

_AS_VARIABLES = {
    "--git-dir": "GIT_DIR",
    "--work-tree": "GIT_WORK_TREE",
    "--literal-pathspecs": "GIT_LITERAL_PATHSPECS",
    "--glob-pathspecs": "GIT_GLOB_PATHSPECS",
    "--noglob-pathspecs": "GIT_NOGLOB_PATHSPECS",
    "--icase-pathspecs": "GIT_ICASE_PATHSPECS",
}
_SYNONYMS = {"stage": "add", "init-db": "init"}


def is_git(command: Command) -> bool:
    return command.name == "git" or command.name.startswith("git-")


def canonical_key(key: str) -> str:
    """Return a config key as git lists it: in lower case, except for the subsection."""
    section, _, rest = key.partition(".")
    subsection, dot, name = rest.rpartition(".")
    return f"{section.lower()}.{subsection}{dot}{name.lower()}"


class GitCall:
    """One git command, with its global options applied to its folder, variables and settings."""

    def __init__(self, command: Command) -> None:
        self.command, self.folder = command, command.folder
        self.variables = dict(command.variables)
        self.settings = _settings_in(self.variables)
        """What the line itself sets, by canonical key."""
        words = command.words[1:]
        if command.name != "git":
            words = [command.name[4:], *words]
        self.global_options, words = split_global_options(words)
        for name, value in self.global_options:
            self._global_option(name, value)
        name, *self.arguments = words or [""]
        self.subcommand = _SYNONYMS.get(name, name)
        self.row = NOT_KNOWN if UNKNOWN in name else SUBCOMMANDS.get(self.subcommand, UNLISTED)

    def _global_option(self, name: str, value: str) -> None:
        if name == "-C":
            self.folder = resolve(self.folder, value)
        elif name in ("-c", "--config-env"):
            key, equals, setting = value.partition("=")
            setting = setting if name == "-c" else self.variables.get(setting, UNKNOWN)
            self.settings[canonical_key(key)] = setting if equals else "true"
        elif name in _AS_VARIABLES:
            self.variables[_AS_VARIABLES[name]] = value or "1"

    @cached_property
    def options(self) -> Options:
        return Options(self.row.options, self.arguments)

    def path(self, word: str) -> str:
        return resolve(self.folder, word)

    @cached_property
    def location(self) -> Location:
        """Its repository. If the folder is only partly known, the repository around the known part."""
        known = os.path.dirname(self.folder.partition(UNKNOWN)[0]) if UNKNOWN in self.folder else self.folder
        found = locate_any(known)
        git_dir, root = (self.variables.get(name, UNKNOWN) for name in ("GIT_DIR", "GIT_WORK_TREE"))
        if UNKNOWN not in git_dir:
            found = _location_of(spelling.real(resolve(known, git_dir)), spelling.real(known))
        if UNKNOWN not in root:
            found.root = spelling.real(resolve(known, root))
        return found

    @property
    def cwd_unknown(self) -> bool:
        """Whether the folder that it runs in is not known."""
        return UNKNOWN in self.folder + self.variables.get("GIT_DIR", "") + self.variables.get("GIT_WORK_TREE", "")

    @property
    def only_creates_branch(self) -> bool:
        """Whether it is `checkout -b NAME` or `switch -c NAME` at HEAD, which touches no file."""
        options = self.options
        creates = self.subcommand in ("checkout", "switch") and options.has("b", "create")
        return creates and not options.words and not options.has("force", "discard-changes")

    @property
    def new_repository(self) -> str | None:
        """The folder in which it creates a repository or a worktree."""
        if self.subcommand not in ("init", "clone", "worktree"):
            return None
        words = self.options.words
        if self.subcommand == "init":
            return self.path(words[0] if words else ".")
        if self.subcommand == "worktree":
            return self.path(words[1]) if words[:1] == ["add"] and words[1:] else None
        if len(words) == 1:
            return self.path(words[0].rstrip("/").removesuffix(".git").replace(":", "/").rstrip("/").rpartition("/")[2])
        return self.path(words[1]) if words else None


def locate_any(folder: str) -> Location:
    """Return the repository around a folder, or the folder itself if it is a bare repository."""
    found, folder = locate(folder), spelling.real(folder)
    return _location_of(folder, folder) if _is_git_dir(folder) and found.git_dir != folder else found


def _is_git_dir(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))


def _location_of(git_dir: str, root: str) -> Location:
    """Return the location of a git folder that is named outright."""
    if os.path.basename(git_dir) == ".git" and os.path.exists(git_dir):
        found = locate(os.path.dirname(git_dir))
        return Location(root, found.git_dir, found.common_dir)
    if os.path.isfile(os.path.join(git_dir, "commondir")):
        return Location(root, git_dir, os.path.dirname(os.path.dirname(git_dir)))
    return Location(root, git_dir, git_dir) if _is_git_dir(git_dir) else Location(root)


def _settings_in(variables: dict[str, str]) -> dict[str, str]:
    """Return the settings that GIT_CONFIG_KEY_n and GIT_CONFIG_PARAMETERS give."""
    settings = {
        canonical_key(key): variables.get(name.replace("KEY", "VALUE"), "")
        for name, key in variables.items()
        if name.startswith("GIT_CONFIG_KEY_")
    }
    for pair in variables.get("GIT_CONFIG_PARAMETERS", "").split("' '"):
        key, equals, value = pair.replace("'", "").partition("=")
        if equals:
            settings[canonical_key(key)] = value
    return settings
