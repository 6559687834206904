"""One git command: where it runs, with which settings, and its subcommand."""

from __future__ import annotations

import os
from functools import cached_property

from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.guard.git_args.options import Options
from agentgate_hooks.shell.commands import UNKNOWN, Command, resolve

_VALUED = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source", "--super-prefix")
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


class GitCall:
    def __init__(self, command: Command) -> None:
        self.command, self.folder = command, command.folder
        self.variables = dict(command.variables)
        self.settings = _settings_in(self.variables)
        """What the line itself sets, by lower-case key."""
        words = command.words[1:]
        if command.name != "git":
            words = [command.name[4:], *words]
        at = 0
        while at < len(words) and words[at].startswith("-") and words[at] not in ("--help", "-h", "--version"):
            name, equals, value = words[at].partition("=")
            if name in _VALUED and not equals:
                at, value = at + 1, "".join(words[at + 1 : at + 2])
            self._global_option(name, value)
            at += 1
        self.globals, self.arguments = words[:at], words[at + 1 :]
        self.subcommand = _SYNONYMS.get(words[at], words[at]) if at < len(words) else ""

    def _global_option(self, name: str, value: str) -> None:
        if name == "-C":
            self.folder = resolve(self.folder, value)
        elif name in ("-c", "--config-env"):
            key, equals, setting = value.partition("=")
            setting = setting if name == "-c" else self.variables.get(setting, UNKNOWN)
            self.settings[key.lower()] = setting if equals else "true"
        elif name in _AS_VARIABLES:
            self.variables[_AS_VARIABLES[name]] = value or "1"

    @cached_property
    def options(self) -> Options:
        return Options(self.subcommand, self.arguments)

    def path(self, word: str) -> str:
        return resolve(self.folder, word)

    @cached_property
    def location(self) -> Location:
        """Its repository. Where the folder is not wholly known, that of the part that is."""
        known = os.path.dirname(self.folder.partition(UNKNOWN)[0]) if UNKNOWN in self.folder else self.folder
        found = locate(known)
        git_dir, root = (self.variables.get(name, UNKNOWN) for name in ("GIT_DIR", "GIT_WORK_TREE"))
        if UNKNOWN not in git_dir:
            found = _named(os.path.realpath(resolve(known, git_dir)), os.path.realpath(known))
        elif _is_git_dir(known) and found.git_dir != os.path.realpath(known):
            found = _named(os.path.realpath(known), os.path.realpath(known))
        if UNKNOWN not in root:
            found.root = os.path.realpath(resolve(known, root))
        return found

    @property
    def cwd_unknown(self) -> bool:
        """Whether the folder that it runs in is not known."""
        return UNKNOWN in self.folder + self.variables.get("GIT_DIR", "") + self.variables.get("GIT_WORK_TREE", "")


def _is_git_dir(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))


def _named(git_dir: str, root: str) -> Location:
    if os.path.basename(git_dir) == ".git" and os.path.exists(git_dir):
        found = locate(os.path.dirname(git_dir))
        return Location(root, found.git_dir, found.common_dir)
    if os.path.isfile(os.path.join(git_dir, "commondir")):
        return Location(root, git_dir, os.path.dirname(os.path.dirname(git_dir)))
    return Location(root, git_dir, git_dir) if _is_git_dir(git_dir) else Location(root)


def _settings_in(variables: dict[str, str]) -> dict[str, str]:
    settings = {
        key.lower(): variables.get(name.replace("KEY", "VALUE"), "")
        for name, key in variables.items()
        if name.startswith("GIT_CONFIG_KEY_")
    }
    for pair in variables.get("GIT_CONFIG_PARAMETERS", "").split("' '"):
        key, equals, value = pair.replace("'", "").partition("=")
        settings.update({key.lower(): value} if equals else {})
    return settings
