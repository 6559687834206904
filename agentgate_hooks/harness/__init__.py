"""`agentgate hook`: read a harness's event, and print the reply.

A harness runs the command when a hook crashes or is late, so this keeps its own deadline and catches everything.
"""

from __future__ import annotations

import _thread
import os
import time

from agentgate_hooks import fast_stdlib, harness_specs, messages
from agentgate_hooks.harness import adapters, dispatch, events
from agentgate_hooks.harness.context import Clock
from agentgate_hooks.harness.events import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 64 * 2**20
_GRACE_SECONDS = 0.5
_TRY_AGAIN = "Try it again; if this repeats, run `agentgate doctor`."


class _Exchange:
    """One event and its one reply, which either the main thread or the watchdog sends."""

    def __init__(self, harness: str, event_name: str) -> None:
        self.adapter = adapters.load(harness)
        self.event_name = event_name
        self.text, self.truncated = "", False
        self.event: events.Event | None = None
        self.clock = Clock()
        self._sending = _thread.allocate_lock()

    def answer(self) -> Reply:
        payload = self._read_payload()
        configured, self.adapter = self.adapter.name, self.adapter.detect(payload)
        self.event = self.adapter.read(payload, configured, self.event_name)
        return dispatch.handle(self.event, self.adapter, self.clock)

    def _read_payload(self) -> dict[str, Any]:
        data = bytearray(os.read(0, 2**20))
        if payload := self._parse(data):  # a whole event: do not wait for the harness to close the stream
            return payload
        while len(data) <= MAX_BYTES and (piece := os.read(0, 2**20)):
            data += piece
        self.truncated = len(data) > MAX_BYTES
        if (payload := self._parse(data)) is None:
            raise messages.Problem(f"Standard input is not a JSON object of at most {MAX_BYTES // 2**20} MB.")
        return payload

    def _parse(self, data: bytearray) -> dict[str, Any] | None:
        self.text = data.decode(errors="replace").removeprefix("\ufeff")
        if not self.text.rstrip().endswith("}"):
            return None
        try:
            payload = fast_stdlib.loads(self.text)
        except (ValueError, RecursionError):
            return None
        return payload if isinstance(payload, dict) else None

    def _may_be_tool_call(self) -> bool:
        name = self.event.name if self.event else self.event_name
        return not name or events.kind_of(name) == events.BEFORE_TOOL

    def after_error(self, problem: messages.Problem) -> Reply:
        """Refuse only what some rule could apply to: an error may repeat at every call, and must not stop all work."""
        reason = " ".join([problem.headline, *problem.facts])
        if self._may_be_tool_call() and (self.clock.must_decide or self._fallback_refuses(problem)):
            return _unjudged_refusal(reason)
        return Reply(advice=[f"agentgate did not judge this event: {reason}"])

    def _fallback_refuses(self, problem: messages.Problem) -> bool:
        hooks_off = not self.adapter.runs_git_hooks
        try:
            from agentgate_hooks.guard import fallback

            if self.event and self.event.call:
                decision = fallback.decide(self.event.call, None, problem, hooks_off=hooks_off)
            else:
                decision = fallback.decide_raw(self.text, ".", problem, truncated=self.truncated, hooks_off=hooks_off)
        except Exception:
            return True
        return decision.refusal is not None

    def watch(self) -> None:
        """Answer at the deadline. Any rule that has not run yet might refuse the call, so it is refused."""
        while True:
            time.sleep(max(0, self.clock.seconds_left()))
            time.sleep(_GRACE_SECONDS)  # after a suspension both threads wake, and the other may need only a moment
            if self.clock.seconds_left() <= 0:  # the main thread may have extended it
                break
        if self._may_be_tool_call():
            self.send(_unjudged_refusal("it ran out of time"))
        else:
            self.send(Reply(advice=["agentgate did not judge this event: it ran out of time"]))

    def send(self, reply: Reply) -> None:
        """Print the reply and end the process, without the interpreter's clean-up. A second caller waits for that."""
        self._sending.acquire()
        status, for_stderr = (
            0,
            "" if reply.refusal else messages.advice(reply.advice, in_a_hook=self._may_be_tool_call()),
        )
        try:
            _write(1, self.adapter.render(self.event, reply))
        except OSError:
            if reply.refusal:  # every harness also takes exit code 2 with a reason for a refusal
                status, for_stderr = 2, str(reply.refusal)
        try:
            _write(2, for_stderr)
        finally:
            os._exit(status)


def _unjudged_refusal(reason: str) -> Reply:
    return Reply(messages.Problem("agentgate could not judge this call, so it is refused.", [reason], _TRY_AGAIN))


def _write(descriptor: int, text: str) -> None:
    data = f"{text}\n".encode(errors="replace") if text else b""
    while data:
        data = data[os.write(descriptor, data) :]


def serve(arguments: list[str]) -> None:
    """Answer one event, and end the process."""
    harness = arguments[0].lower() if arguments else ""
    if harness not in harness_specs.BY_NAME:
        step = f"Use: agentgate hook {'|'.join(harness_specs.BY_NAME)} [EVENT]"
        _write(2, messages.refusal(f"There is no harness named `{harness}`.", (), step))
        os._exit(messages.USAGE)
    exchange = _Exchange(harness, arguments[1] if arguments[1:] else "")
    try:
        _thread.start_new_thread(exchange.watch, ())
        reply = exchange.answer()
    except BaseException as error:
        if os.environ.get("AGENTGATE_DEBUG"):
            raise
        reply = exchange.after_error(messages.as_problem(error))
    exchange.send(reply)
