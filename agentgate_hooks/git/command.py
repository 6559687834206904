"""The command line and environment of every git that agentgate starts. Hook calls load this module: keep it light.

They make git fire no hook, take no optional lock, and ignore inherited variables that would alter its answers.
"""

from __future__ import annotations

import os

from agentgate_hooks.messages import UNCHECKED, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# What git gives a hook to describe one repository; in any other, these would mislead it.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "COMMON_DIR", "INDEX_FILE", "PREFIX", "NAMESPACE"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "SHALLOW_FILE", "QUARANTINE_PATH", "ATTR_SOURCE"),
        *("LITERAL_PATHSPECS", "GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS", "EXTERNAL_DIFF", "DIFF_OPTS"),
    )
)
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.path.join(os.devnull, "none"),
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    # From git 2.54 on, hooks can also be defined in the config, where core.hooksPath does not turn them off.
    *(f"hook.{event}.enabled=false" for event in ("post-index-change", "reference-transaction", "post-checkout")),
    "core.fsmonitor=false",
    "core.useReplaceRefs=false",
    "core.quotePath=false",
    "gc.auto=0",
    "maintenance.auto=false",
)


class GitError(Problem):
    """git failed, or did not answer in time. Whatever was being judged stays unchecked."""

    def __init__(self, headline: str, stderr: str = "") -> None:
        facts = [line.strip() for line in stderr.splitlines() if line.strip()]
        super().__init__(headline, facts[:10], "Put that right, then try again.", UNCHECKED)
        self.stderr = stderr


def outside_environment() -> dict[str, str]:
    """Return this process's environment, without the variables that git sets for a hook's own repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def config_options(*settings: str) -> tuple[str, ...]:
    """Return `-c KEY=VALUE` for each setting."""
    return tuple(word for setting in settings for word in ("-c", setting))


# Git LFS keeps a copy of whatever it is shown. Without its filter, a touched file is merely listed as modified.
WITHOUT_LFS = config_options("filter.lfs.process=", "filter.lfs.clean=", "filter.lfs.required=false")


def line(folder: str, arguments: Sequence[str]) -> list[str]:
    return ["git", "-C", folder, *config_options(*_SETTINGS), *arguments]


def environment(variables: Mapping[str, str] = {}) -> dict[str, str]:
    return {**outside_environment(), **_VARIABLES, **variables}
