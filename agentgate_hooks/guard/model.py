"""What goes into the guard and what comes out. Plain classes: every hook call loads them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from agentgate_hooks.messages import Problem
    from agentgate_hooks.shell.commands import Command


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
        exact: Command | None = None,
        aliases: Sequence[str] = (),
    ) -> None:
        self.tool, self.cwd = tool, cwd
        """An MCP tool is `mcp__SERVER__TOOL`, with `*` for a server that the harness does not name."""
        self.command = command
        """Shell text."""
        self.paths, self.writes = list(paths), writes
        """The absolute paths that the call reads, or writes."""
        self.subject = subject
        """A URL or text that holds URLs, a subagent's name or the like, for the patterns of permission rules."""
        self.profile = profile
        """The name of the subagent that makes the call."""
        self.exact = exact
        """A program's real arguments, folder and variables. If given, it is judged, and `command` is only shown."""
        self.project = cwd
        """A folder of the agent's project, which its shell may have left."""
        self.aliases = list(aliases)
        """Other names that the tool may have, where a harness's name for it can be read in several ways."""


class IndexOp:
    """A step that changes what the index holds before a commit."""

    def __init__(self, folder: str, arguments: Sequence[str]) -> None:
        self.folder, self.arguments = folder, list(arguments)
        """`git -C FOLDER ARGUMENTS` does the same to a copy of the index, and touches no file and no ref."""


class PendingCommit:
    """A commit that a line would make, for the gates to judge."""

    stage = "commit"

    def __init__(
        self,
        folder: str,
        *,
        skips_hooks: bool,
        exact: bool,
        staging: Sequence[IndexOp] = (),
        message: str | None = None,
    ) -> None:
        self.folder = folder
        """The root of the worktree."""
        self.skips_hooks = skips_hooks
        self.exact = exact
        """False if earlier commands on the line change its content in ways that cannot be known beforehand."""
        self.staging = list(staging)
        """Run these in order on a copy of the index, and the copy holds what would be committed."""
        self.message = message


class PendingPush:
    """A push that a line would make, for the gates to judge. The first three fields are as for a commit."""

    stage = "push"

    def __init__(
        self,
        folder: str,
        *,
        skips_hooks: bool,
        exact: bool,
        remote: str = "origin",
        refs: Sequence[tuple[str, str]] = (),
    ) -> None:
        self.folder, self.skips_hooks, self.exact = folder, skips_hooks, exact
        self.remote = remote
        self.refs = list(refs)
        """Each local revision with the full name of its remote ref. Deletions are left out."""


Pending = PendingCommit | PendingPush


class Decision:
    """The answer of one rule, or of the whole guard. With no refusal, no `ask` and nothing pending, the call may run.

    It is never changed once it is made.
    """

    def __init__(
        self,
        refusal: Problem | None = None,
        *,
        ask: str | None = None,
        pending: Sequence[Pending] = (),
        advice: Sequence[str] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.refusal = refusal
        self.ask = ask
        """The permission rule that asks for a person's yes, or `default`."""
        self.pending = list(pending)
        """The commits and pushes that must still pass the gates."""
        self.advice = list(advice)
        self.notes = list(notes)
        """Why the call passed, for `agentgate guard`."""


def combine(decisions: Iterable[Decision]) -> Decision:
    """Return the first refusal, without asking for later decisions; or else the sum of them all."""
    total = Decision()
    for decision in decisions:
        if decision.refusal:
            return Decision(decision.refusal)
        total = Decision(
            ask=total.ask or decision.ask,
            pending=total.pending + decision.pending,
            advice=list(dict.fromkeys(total.advice + decision.advice)),
            notes=total.notes + decision.notes,
        )
    return total
