"""Tell an agent who has approved the work as it is now."""

from __future__ import annotations

from agentgate_hooks import messages
from agentgate_hooks.approvals import approval_notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.context import Context


def standing(context: Context) -> list[str]:
    """Return a line for each approval that holds for the present content. In doubt, there are none."""
    # A notice only shows that looking is worth its cost: the content may have changed since it was written.
    if not approval_notice.lines(context.project):
        return []
    from agentgate_hooks.harness import gates

    try:
        return [f"agentgate: {line}" for line in gates.approval_lines(context.project, context.clock.extend())]
    except (messages.Problem, OSError):
        return []
