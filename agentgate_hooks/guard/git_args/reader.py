"""The shell reader, extended with what git itself starts, prints and creates."""

from __future__ import annotations

import os
import re
from functools import cached_property

from agentgate_hooks import state
from agentgate_hooks.guard.git_args.call import GitCall, canonical_key, is_git
from agentgate_hooks.guard.git_args.repositories import Repositories
from agentgate_hooks.guard.subcommands import DISTINCTIVE, UNLISTED
from agentgate_hooks.shell.commands import UNKNOWN, Command, Launch
from agentgate_hooks.shell.reader import Reader

_CURRENT_BRANCH = (
    ["branch", "--show-current"],
    ["rev-parse", "--abbrev-ref", "HEAD"],
    ["symbolic-ref", "--short", "HEAD"],
)
_QUERIES = {
    "merge-base": (),
    "rev-parse": ("--short", "--verify"),
    "status": ("--porcelain", "--short", "-s", "-uno", "--untracked-files=no"),
}


class GitReader(Reader):
    """Reads a line, and parses each of its git commands into `calls`."""

    risky_subcommands = DISTINCTIVE | {"commit"}

    def __init__(self, text: str, folder: str, deadline: float) -> None:
        super().__init__(text, folder, deadline)
        self.repositories = Repositories(deadline)
        self.calls: dict[Command, GitCall] = {}
        self.outputs: dict[str, Command] = {}
        """The git command that wrote each file."""
        self.head_moved = False

    def launches(self, command: Command) -> list[Launch]:
        if not is_git(command):
            return super().launches(command)
        call = GitCall(command)
        alias = self._alias(call)
        if alias and call.row is UNLISTED:
            command.transparent = True
            return [alias]
        if call.subcommand == "apply" and any(word.startswith("/dev/fd/") for word in call.arguments):
            command.upstream = list(self.calls)[-1:]  # as in `git apply -R <(git diff)`
        self.calls[command] = call
        if UNKNOWN in call.arguments:  # it may be an option that the line keeps in a variable
            at = call.arguments.index(UNKNOWN)
            if "--" not in call.arguments[:at]:
                call.arguments[at:at] = self._stored_options
        if alias:  # a git that has this subcommand ignores the alias, so the line may mean either
            return [alias]
        name, words = call.subcommand, [word for word in call.arguments if not word.startswith("-")]
        if name == "config" and len(operands := call.options.words) > 1:
            self.repositories.configured[canonical_key(operands[-2])] = operands[-1]
        if name == "submodule" and words[:1] == ["foreach"]:
            return self._foreach(call)
        if name == "bisect" and words[:1] == ["run"] and call.arguments[1:]:
            return [Launch(call.arguments[1:], folder=call.folder, repeats=True)]
        scripts = call.options.values.get("exec", []) if name == "rebase" else []
        return [Launch(script=script, folder=call.location.root, repeats=True) for script in scripts]

    @cached_property
    def _stored_options(self) -> list[str]:
        """The destructive options that the line puts in variables."""
        return list(
            dict.fromkeys(re.findall(r"""(?:=\(?|:-|\bin |\becho )['"]?(--hard|--force|-f|-D)(?![\w-])""", self.text))
        )

    def _alias(self, call: GitCall) -> Launch | None:
        """Return the command that an alias stands for, if the subcommand is one."""
        name = call.subcommand
        if call.row.built_in or call.command.name != "git":
            return None
        text = self.repositories.alias(call)
        if not text or call.variables.get(seen := f"alias {name}"):
            return None
        settings = list(call.settings.items())
        variables = {**call.variables, seen: "yes"}
        for number, (key, value) in enumerate(settings):
            variables.update({f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value})
        if text.startswith("!"):
            script = text[1:] + (' "$@"' if call.arguments else "")
            folder = call.folder if call.cwd_unknown else call.location.root
            return Launch(call.arguments, script=script, folder=folder, variables=variables)
        import shlex

        try:
            words = shlex.split(text)
        except ValueError:
            return None
        return Launch(["git", *words, *call.arguments], folder=call.folder, variables=variables)

    def _foreach(self, call: GitCall) -> list[Launch]:
        """Return the commands that `submodule foreach` starts."""
        at = call.arguments.index("foreach") + 1
        while call.arguments[at : at + 1] and call.arguments[at].startswith("-"):
            at += 1
        if not (words := call.arguments[at:]):
            return []
        script = words[0] + (' "$@"' if words[1:] else "")
        found = self.repositories.submodules(call.location, "--recursive" in call.arguments[:at])
        return [Launch(words[1:], script=script, folder=location.root) for location in found]

    def printed(self, command: Command) -> str:
        if not (call := self.calls.get(command)):
            return super().printed(command)
        words = [call.subcommand, *call.arguments]
        self.head_moved |= not call.row.harmless and words not in _CURRENT_BRANCH
        if call.cwd_unknown or not call.location.git_dir:
            return UNKNOWN
        if words == ["rev-parse", "--show-toplevel"]:
            return call.location.root
        if words in (["rev-parse", "--git-dir"], ["rev-parse", "--git-common-dir"]):
            return call.location.git_dir if words[1] == "--git-dir" else call.location.common_dir or UNKNOWN
        if self.head_moved:
            return UNKNOWN
        if words in _CURRENT_BRANCH:
            head = os.fsdecode(state.read(os.path.join(call.location.git_dir, "HEAD")) or b"")
            return head[16:] if head.startswith("ref: refs/heads/") and ".invalid" not in head else UNKNOWN
        return self._query(call)

    def _query(self, call: GitCall) -> str:
        """Return the output of a substitution, if it is one of the few queries that are safe to run now."""
        options = _QUERIES.get(call.subcommand)
        if options is None or not self.substituting or call.global_options or UNKNOWN in "".join(call.arguments):
            return UNKNOWN
        if any(word[:1] == "-" and word not in options for word in call.arguments):
            return UNKNOWN
        if call.subcommand == "status" and not self.no_writes_yet:
            return UNKNOWN
        from agentgate_hooks.git import revisions

        repo = self.repositories.open(call.location)
        output = revisions.query(repo, call.folder, call.subcommand, call.arguments)
        return UNKNOWN if output is None else output

    def record_effects(self, command: Command) -> None:
        super().record_effects(command)
        paths = [command.path(word) for word in command.words[1:] if not word.startswith("-")]
        if command in self.calls:
            self.outputs.update((path, command) for path, _ in command.outputs)
        elif command.name in ("mv", "cp") and len(paths) == 2 and paths[0] in self.outputs:
            # `git show HEAD:a > new && mv new a` is a redirection in two steps.
            command.upstream, command.outputs = [self.outputs[paths[0]]], [(paths[1], False)]

    def makes(self, command: Command) -> list[str]:
        call = self.calls.get(command)
        if call is None:
            return super().makes(command)
        return [call.new_repository] if call.new_repository else []
