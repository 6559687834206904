"""A checker's verdict, and the one that an exit status gives. `verdict_parser` reads written ones."""

import signal
from collections.abc import Sequence
from typing import NamedTuple

from agentgate_hooks.checks.findings import Finding, TestRun
from agentgate_hooks.policy.model import EXIT_CODE as EXIT_CODE

PASS, FAIL, UNCHECKED, VOID = "pass", "fail", "unchecked", "void"
MET, NOT_MET, COULD_NOT_CHECK, LEFT_OUT = "met", "not met", "could not check", "left out"
INTERRUPTED, NOT_STARTED, NO_VERDICT, OUTAGE = "interrupted", "not-started", "no-verdict", "outage"
NO_REPORT = "no-report"  # a test command exited with 0, but its runner's report does not bear that out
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
    kind: str = "text"  # or EXIT_CODE
    findings: Sequence[Finding] = ()
    tests: TestRun | None = None
    cause: str = ""
    """For some verdicts that are `unchecked`: INTERRUPTED, NOT_STARTED, NO_VERDICT, NO_REPORT or OUTAGE."""


def unchecked(reason: str, cause: str = "") -> Verdict:
    return Verdict(UNCHECKED, reason, cause=cause)


def crash(status: int) -> str:
    """Return why an exit status says nothing about the work, or "" for an ordinary one."""
    by_number = {int(known): known.name for known in signal.Signals}
    if status < 0 or by_number.get(status - 128) in _SHELL_SIGNALS:
        number = -status if status < 0 else status - 128
        return f"the checker was ended by {by_number.get(number, f'signal {number}')}"
    return f"the checker's command could not be run (exit status {status})" if status in (126, 127) else ""


def from_status(status: int, criteria: Sequence[str] = ()) -> Verdict:
    if reason := crash(status):
        return Verdict(UNCHECKED, reason, kind=EXIT_CODE, cause=NOT_STARTED if status in (126, 127) else "")
    if criteria and status == 0:
        return Verdict(UNCHECKED, "an exit status cannot answer the criteria", kind=EXIT_CODE)
    return Verdict(FAIL if status else PASS, f"exit status {status}" if status else "", kind=EXIT_CODE)
