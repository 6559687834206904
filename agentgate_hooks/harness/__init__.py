"""`agentgate hook`: a harness's event in, its reply out.

A harness runs the command when a hook crashes or is late, so this keeps its own deadline and catches everything.
"""

from __future__ import annotations

import _thread
import os
import time

from agentgate_hooks import guard, messages
from agentgate_hooks.harness import dialects, events, handling
from agentgate_hooks.harness.events import Reply

MAX_BYTES = 64 * 2**20
TIMEOUT = 9.0
"""Seconds until the hook answers whatever else happens. Work on a fingerprint or a gate may ask for more."""


class _Exchange:
    def __init__(self, harness: str, named_event: str) -> None:
        self.dialect = dialects.BY_NAME[harness]
        self.named_event = named_event
        self.text = ""
        self.event: events.Event | None = None
        self.clock = handling.Clock(TIMEOUT)
        self._answering = _thread.allocate_lock()

    def answer(self) -> Reply:
        pieces, size = [], 0
        while size <= MAX_BYTES and (piece := os.read(0, 2**20)):
            pieces.append(piece)
            size += len(piece)
            if len(pieces) == 1:  # for the watchdog, should the stream never end
                self.text = piece.decode(errors="replace")
        self.text = b"".join(pieces).decode(errors="replace").removeprefix("\ufeff")
        self.event = events.read(self.dialect, self.named_event, self.text)
        self.dialect = self.event.dialect
        return handling.handle(self.event, self.clock)

    def in_doubt(self, why: str) -> Reply:
        """With no judgement, refuse only what could lose work, or what was already known to need one."""
        call = self.event and self.event.call
        if self.event:
            risky = bool(call and call.command and guard.could_lose_work(call.command))
        else:
            unescaped = self.text.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')
            before_tool = events.KINDS.get(self.named_event.lower(), events.BEFORE_TOOL) == events.BEFORE_TOOL
            risky = before_tool and guard.could_lose_work(unescaped)
        if risky or self.clock.must_decide:
            step = "Try it again; if this repeats, run `agentgate doctor`."
            return Reply(
                refusal=messages.Problem("agentgate could not judge this call, so it is refused.", [why], step)
            )
        return Reply(advice=[f"agentgate did not judge this event: {why}"])

    def watch(self) -> None:
        while (left := self.clock.deadline - time.monotonic()) > 0:
            time.sleep(left)
        self.send(self.in_doubt("it ran out of time"))

    def send(self, reply: Reply) -> None:
        """Reply and end the process, which spares the interpreter's clean-up. Only the first caller gets to."""
        self._answering.acquire()
        status = 0
        try:
            _write(1, self.dialect.spell(self.event, reply))
        except OSError:
            status = 2 if reply.refusal else 0
        try:
            _write(2, str(reply.refusal) if status else "" if reply.refusal else messages.advice(reply.advice))
        finally:
            os._exit(status)


def _write(descriptor: int, text: str) -> None:
    data = f"{text}\n".encode(errors="replace") if text else b""
    while data:
        data = data[os.write(descriptor, data) :]


def serve(arguments: list[str]) -> None:
    """Answer one event. It does not return."""
    harness = arguments[0].lower() if arguments else ""
    if harness not in dialects.BY_NAME:
        step = f"Use: agentgate hook {'|'.join(dialects.BY_NAME)} [EVENT]"
        _write(2, messages.refusal(f"There is no harness named `{harness}`.", (), step))
        os._exit(messages.USAGE)
    exchange = _Exchange(harness, arguments[1] if arguments[1:] else "")
    try:
        _thread.start_new_thread(exchange.watch, ())
        reply = exchange.answer()
    except BaseException as error:
        if os.environ.get("AGENTGATE_DEBUG"):
            raise
        problem = messages.as_problem(error)
        reply = exchange.in_doubt(" ".join([problem.headline, *problem.facts]))
    exchange.send(reply)
