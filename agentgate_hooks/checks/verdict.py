"""What a checker's answer amounts to. Doubt is never a pass."""

from __future__ import annotations

import signal
from collections.abc import Sequence
from typing import NamedTuple

PASS, FAIL, UNCHECKED, VOID = "pass", "fail", "unchecked", "void"
MET, NOT_MET, COULD_NOT_CHECK, LEFT_OUT = "met", "not met", "could not check", "left out"
MAX_BYTES = 8 * 2**20
# How a shell reports a child that a signal ended.
_SHELL_SIGNALS = ("SIGINT", "SIGILL", "SIGABRT", "SIGBUS", "SIGFPE", "SIGKILL", "SIGSEGV", "SIGTERM")


class Criterion(NamedTuple):
    number: int
    text: str
    status: str
    note: str = ""


class Verdict(NamedTuple):
    outcome: str
    reason: str = ""
    criteria: Sequence[Criterion] = ()
    kind: str = "text"
    """`text`, or `exit-code`."""


def unchecked(reason: str) -> Verdict:
    return Verdict(UNCHECKED, reason)


def crash(status: int) -> str:
    """Why an exit status says nothing about the work, if it does not."""
    by_number = {int(known): known.name for known in signal.Signals}
    if status < 0 or by_number.get(status - 128) in _SHELL_SIGNALS:
        number = -status if status < 0 else status - 128
        return f"the checker was ended by {by_number.get(number, f'signal {number}')}"
    return f"the checker's command could not be run (exit status {status})" if status in (126, 127) else ""


def from_status(status: int, criteria: Sequence[str] = ()) -> Verdict:
    if reason := crash(status):
        return Verdict(UNCHECKED, reason, kind="exit-code")
    if criteria and status == 0:
        return Verdict(UNCHECKED, "an exit status cannot answer the criteria", kind="exit-code")
    return Verdict(FAIL if status else PASS, f"exit status {status}" if status else "", kind="exit-code")


def from_text(answer: str | bytes, criteria: Sequence[str] = ()) -> Verdict:
    from agentgate_hooks.checks.verdict_parser import MALFORMED, UNCLEAR, read

    if len(answer) > MAX_BYTES:
        return unchecked(f"the answer is longer than {MAX_BYTES >> 20} MB; write the verdict to $AGENTGATE_VERDICT")
    text = answer.decode("utf-8-sig", "replace") if isinstance(answer, bytes) else answer.removeprefix("\ufeff")
    said = read(text)
    worst_last = sorted(said.answers, key=lambda given: (MET, COULD_NOT_CHECK, NOT_MET).index(given.status))
    answers = {given.number: given for given in worst_last}
    answered = [
        answers.pop(number, Criterion(number, "", LEFT_OUT))._replace(text=wording)
        for number, wording in enumerate(criteria, 1)
    ]
    answered += sorted(given for given in answers.values() if not criteria or given.status != MET)
    words = {*said.verdicts, *said.asides}
    if not said.verdicts:
        reason = (
            "the answer is not UTF-8 text" if "\0" in text[:8] else "the checker gave no verdict (`pass` or `fail`)"
        )
    elif MALFORMED in words:
        reason = "the verdict is not valid JSON"
    elif UNCLEAR in words:
        reason = "the checker's verdict is neither a plain `pass` nor `fail`"
    elif len(words) > 1:
        reason = "the checker gave two verdicts that disagree"
    elif FAIL in words:
        return Verdict(FAIL, _shortfall([given for given in answered if given.status == NOT_MET]), answered)
    elif shortfall := _shortfall([given for given in answered if given.status != MET]):
        reason = f"the checker said pass, with {shortfall}"
    else:
        return Verdict(PASS, "", answered)
    return Verdict(UNCHECKED, reason, answered)


def _shortfall(criteria: Sequence[Criterion]) -> str:
    named = [f"{f'criterion {c.number}' if c.number else 'a criterion'} {c.status}" for c in criteria[:5]]
    return ", ".join(named).replace(COULD_NOT_CHECK, "not checked") + (", and more" if criteria[5:] else "")
