"""The base of all adapters: how a harness's events are read and answered. The defaults are Claude Code's format.

No harness is ever told "allow": that would skip its own permission check.
"""

from __future__ import annotations

from agentgate_hooks import fast_stdlib, harness_specs, messages
from agentgate_hooks.harness import events, tools
from agentgate_hooks.harness.events import Event, ShellResult

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.harness.events import Reply

    Document = dict[str, Any]

BY_ID, BY_ENCLOSING_CALL, BY_SESSION = "id", "enclosing call", "session"
"""How a subagent's tool calls are told from its parent's.

BY_ID: they carry its id. BY_ENCLOSING_CALL: it runs inside one tool call, during which the parent waits.
BY_SESSION: they carry a session of its own, which only its stop event names.
"""


class Adapter:
    name = ""
    """Its row in `harness_specs`."""
    subagent_calls = BY_ID
    runs_git_hooks = True
    takes_context_before_call = False
    """Whether the agent gets the context of a reply that lets its call run."""
    foreground_argument: tuple[str, object] | None = None
    """The argument that makes the parent wait for its subagent."""
    reports_exit_status = False
    """Whether `shell_result` can tell how a command ended."""
    background_arguments: tuple[str, ...] = ()
    """The arguments that make a shell call return before its command has ended."""
    empty_reply = ""

    @property
    def title(self) -> str:
        return harness_specs.BY_NAME[self.name].title

    def detect(self, payload: Document) -> Adapter:
        """Return the adapter of the harness that really sent this, which may be running another's settings."""
        return self

    def read(self, payload: Document, configured: str, name: str) -> Event:
        event = Event(payload, configured, name)
        if event.kind in (events.BEFORE_TOOL, events.AFTER_TOOL):
            event.call = tools.to_call(event)
            event.call.profile = event.agent_type or None
            if names := self.mcp_names(event):
                event.call.tool, event.call.aliases = names[0], [*names[1:], event.tool]
        if not event.name or (event.call and event.call.tool == "Bash" and event.call.command is None):
            raise messages.Problem("The event is in a form that agentgate does not know.")
        return event

    def mark_shell(self, event: Event) -> None:
        """Give the agent's shell a variable that shows whose it is, where the harness sets none."""

    def mcp_names(self, event: Event) -> list[str]:
        """Return what Claude Code may call this MCP tool, where the harness spells it differently."""
        return []

    def equivalent_command(self, event: Event) -> ToolCall | None:
        """Return a shell call that destroys what this tool of the harness's own would, for the guard to judge."""
        return None

    def hides_shell_folder(self, event: Event) -> bool:
        """Return whether this call runs in a shell that keeps its folder, without the event saying which that is."""
        return False

    def keeps_shell_folder(self, event: Event) -> bool:
        """Return whether a `cd` in this call lasts into later ones, whose events will not say so."""
        return False

    def shell_result(self, event: Event) -> ShellResult:
        """Return how the shell call ended that this event comes after."""
        if isinstance(event.response, dict) and isinstance(status := event.response.get("exit_code"), int):
            return ShellResult(status, events.first_text(event.response, "output"))  # as `install/NAME.js` sends it
        return ShellResult(None, event.response if isinstance(event.response, str) else "")

    def was_cancelled(self, event: Event) -> bool:
        """Return whether the person or an error ended this turn, rather than the agent."""
        return event.text("status") in ("aborted", "error")

    def waits_for_subagent(self, event: Event) -> bool:
        """Return whether the agent has only paused, and will go on when a subagent reports."""
        tasks = event.payload.get("background_tasks")
        kinds = [(events.first_text(task, "type"), events.first_text(task, "status")) for task in tasks or ()]
        return ("subagent", "running") in kinds

    def subagent_result(self, event: Event) -> tuple[str, str]:
        """Return a subagent's last message, and why it ended if it did not finish."""
        status = event.text("status")
        return event.message, "" if status == "completed" else status

    def render(self, event: Event | None, reply: Reply) -> str:
        """Return the hook's standard output: one JSON object, or the empty reply."""
        if reply.refusal:
            document = self.render_refusal(str(reply.refusal))
        elif reply.send_back:
            document = self.render_send_back(reply.send_back)
        else:
            document = self.render_context(event, reply) if event else {}
        return fast_stdlib.dumps(document) if document else self.empty_reply

    def render_refusal(self, reason: str) -> Document:
        return nested_output("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)

    def render_send_back(self, reason: str) -> Document:
        return {"decision": "block", "reason": reason}

    def render_context(self, event: Event, reply: Reply) -> Document:
        """Return the document for a reply that refuses nothing."""
        if event.kind in (events.STOP, events.SUBAGENT_STOP):  # context here would make the agent go on
            return without_empty(systemMessage=f"{reply.notice}\n{messages.advice(reply.advice)}".strip())
        return nested_output(event.name, additionalContext="\n".join(reply.context), **self.render_edits(event, reply))

    def render_edits(self, event: Event, reply: Reply) -> Document:
        """Return the fields that replace a tool's arguments or result."""
        return {}


def without_empty(**fields: object) -> Document:
    return {key: value for key, value in fields.items() if value}


def nested_output(event_name: str, **fields: object) -> Document:
    given = without_empty(**fields)
    return {"hookSpecificOutput": {"hookEventName": event_name, **given}} if given else {}
