"""Which events take a checkpoint, and what is then said. A checkpoint that fails never stops a call."""

from __future__ import annotations

import os

from agentgate_hooks import messages, spelling, state
from agentgate_hooks.harness import events, tools
from agentgate_hooks.harness.events import Reply
from agentgate_hooks.hook_specs import PROBE_SESSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.guard import ToolCall
    from agentgate_hooks.harness.context import Context, Hook
    from agentgate_hooks.store.checkpoints.scan import Scan

_FAILING = "checkpoints-failing"
"""This file exists from when a failure is reported until a checkpoint succeeds."""
_MAX_ORDINARY_LINE = 20_000


class Checkpoint:
    """The checkpoint for one event, if it needs one. git starts at once, and works while the call is judged.

    `call` is None at a prompt and at the end of a turn.
    """

    def __init__(self, context: Context, call: ToolCall | None) -> None:
        self._context, self._call = context, call
        self._scan: Scan | None = None
        self._reply: Reply | None = None
        self._too_large: list[str] = []
        enabled = context.rules.checkpoints.enabled and context.session != PROBE_SESSION
        self._applies = enabled and context.project.has_git and not (call and tools.only_reads(call))
        self._paths = _edited_files(call, context.project.root) if call and self._applies else None
        if self._applies and self._paths is None:
            from agentgate_hooks.store.checkpoints import scan

            try:
                self._scan = scan.Scan(context.project)
            except (OSError, messages.Problem):  # `take` meets it again, and reports it
                return

    @property
    def _removes(self) -> bool:
        from agentgate_hooks.guard.prefilter import may_remove

        return bool(self._call and self._call.command and may_remove(self._call.command))

    @property
    def _needed(self) -> bool:
        """Whether to take it. A repeated event needs none, except that a removal is judged by its checkpoint."""
        return self._applies and (not self._context.is_repeat or self._removes)

    def cancel(self) -> None:
        if self._scan:
            self._scan.cancel()

    def refusal(self) -> messages.Problem | None:
        """Refuse a call that would destroy what this checkpoint cannot keep."""
        from agentgate_hooks.guard.prefilter import may_destroy

        call, root = self._call, self._context.project.root
        if not (call and self._needed and (self._paths or may_destroy(call.command or ""))):
            return None
        self.take(begins=True)
        edited = [path for path in self._paths or () if path in self._too_large]
        if not (self._too_large if call.command else edited):
            return None
        from agentgate_hooks.guard import removals

        if call.command:
            return removals.refuse_too_large(call.command, call.cwd, root, self._too_large)
        return removals.refuse_editing(edited, root)

    def take(self, *, begins: bool = False) -> Reply:
        """Take it, unless that is done, and return what there is to say."""
        self._reply = self._reply or self._take(begins)
        return self._reply

    def _take(self, begins: bool) -> Reply:
        if not self._needed or self._paths == []:
            return Reply()
        from agentgate_hooks.store.checkpoints import capture, journal

        context, marker = self._context, self._context.project.local(_FAILING)
        call = journal.Call(self._call.tool if self._call else "", context.session or context.harness, context.agent_id)
        call.paths, call.removes = self._paths, self._removes
        can_tell = not begins or context.takes_context_before_call
        context.clock.extend()
        try:
            taken = capture.take(
                context.project,
                context.rules.checkpoints,
                call,
                begins=begins,
                scan=self._scan,
                tells=can_tell,
                command=(self._call and self._call.command) or "",
            )
        except Exception as error:
            if os.environ.get("AGENTGATE_DEBUG") and not isinstance(error, (OSError, messages.Problem)):
                raise
            self.cancel()
            return _report_once(marker, messages.as_problem(error)) if can_tell else Reply()
        if os.path.lexists(marker) and self._paths is None and not context.project.is_sandboxed():
            state.remove(marker)
        self._too_large = taken.too_large
        return Reply(advice=taken.notices, context=taken.notices)


def start_early(hook: Hook) -> Checkpoint | None:
    """Start an event's checkpoint, if it has one and that need not wait for the guard's decision.

    Checkpoints also mark where a call or a turn ends, so that a person's own edits are not taken for a call's.
    """
    event, call = hook.event, hook.event.call
    if event.kind == events.BEFORE_TOOL:
        return Checkpoint(hook, call) if call and call.command and _is_ordinary(call.command) else None
    if event.kind == events.AFTER_TOOL and call:
        return Checkpoint(hook, call)
    if event.kind in (events.SESSION_START, events.PROMPT, events.STOP) and not event.agent_id:
        return Checkpoint(hook, None)
    return None


def _is_ordinary(line: str) -> bool:
    """Return whether the guard will be quick with a line. If it has to scan the files, it needs the processor."""
    if len(line) > _MAX_ORDINARY_LINE:
        return False
    if "git" not in line:
        return True
    from agentgate_hooks.guard.prefilter import could_lose_work

    return not could_lose_work(line)


def _edited_files(call: ToolCall, root: str) -> list[str] | None:
    """Return the project's files that an edit tool names, or None if the call could change any."""
    if not (call.writes and call.paths) or any(map(os.path.isdir, call.paths)):
        return None
    found = set()
    for path in call.paths:  # the tool may replace a link, or write through it
        found |= {spelling.of_entry(path), spelling.real(path)}
    inside = [path.removeprefix(f"{root}/") for path in found if path.startswith(f"{root}/")]
    return sorted(path for path in inside if not path.startswith(".git/"))


def _report_once(marker: str, problem: messages.Problem) -> Reply:
    if os.path.lexists(marker):
        return Reply()
    try:  # noqa: SIM105 - hook calls do without contextlib
        state.write(marker, b"")
    except OSError:  # then it is said again
        pass
    cause = " ".join([problem.headline, *problem.facts[:1]])
    notice = f"No checkpoint could be taken, so `agentgate undo` does not cover calls until that is put right: {cause}"
    return Reply(advice=[notice], context=[notice])
