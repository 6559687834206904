"""What goes into the guard and what comes out. Plain classes: every hook call loads them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgate_hooks.messages import Problem


class ToolCall:
    """One call that an agent wants to make, under Claude Code's tool names."""

    def __init__(
        self,
        tool: str,
        cwd: str,
        command: str | None = None,
        paths: Sequence[str] = (),
        writes: bool = False,
        subject: str | None = None,
        profile: str | None = None,
    ) -> None:
        self.tool, self.cwd = tool, cwd
        self.command = command
        """Shell text."""
        self.paths, self.writes = list(paths), writes
        """The absolute paths that the call reads, or writes."""
        self.subject = subject
        """A URL, a subagent's name or the like, for the patterns of permission rules."""
        self.profile = profile
        """The name of the subagent that makes the call."""


class IndexOp:
    """A step that changes what the index holds before a commit."""

    def __init__(self, folder: str, arguments: Sequence[str]) -> None:
        self.folder, self.arguments = folder, list(arguments)
        """`git -C FOLDER ARGUMENTS` does the same to a copy of the index, and touches no file and no ref."""


class Gated:
    """A commit or a push that a line would make, for the gates to judge."""

    def __init__(self, folder: str, stage: str, skips_hooks: bool) -> None:
        self.folder = folder
        """The root of the worktree."""
        self.stage = stage
        """`commit` or `push`."""
        self.skips_hooks = skips_hooks
        self.staging: list[IndexOp] = []
        """Commit: run these in order on a copy of the index, and it holds what would be committed."""
        self.message: str | None = None
        self.refs: list[tuple[str, str]] = []
        """Push: each local revision with the full name of its remote ref. Deletions are left out."""
        self.remote: str | None = None
        self.exact = True
        """False where the line first changes files or history in ways that cannot be known beforehand."""


class Decision:
    """The guard's answer. With no refusal, nothing to ask and no gates, the call may run."""

    def __init__(self, refusal: Problem | None = None) -> None:
        self.refusal = refusal
        self.ask: str | None = None
        """The first permission rule that asks for a person's yes; failing that, `default` if that asks."""
        self.gates: list[Gated] = []
        self.advice: list[str] = []
        self.notes: list[str] = []
        """Why the call passed, for `agentgate guard`."""
        self.permitted = False
        """The permission rules have been applied."""


def names(text: str) -> frozenset[str]:
    """A table of words, written without a pair of quotes for each."""
    return frozenset(text.split())
