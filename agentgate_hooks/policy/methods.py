"""One row for each way of giving a verdict."""

from __future__ import annotations

from typing import NamedTuple

from agentgate_hooks.policy.model import Check

CLIENTS = ("claude", "codex", "gemini", "copilot", "opencode")
"""The values of `agent`. Each has a module in `checks/clients/`."""
DEFAULT_SUBAGENT = "checker"
"""The subagent that `init` defines. It can answer an `agent` check too."""


class Method(NamedTuple):
    name: str
    """The key that declares it in the policy, and `by` in a result."""
    source: str
    """Where its verdict comes from, in words. `{checker}` is the key's value."""
    manual_step: str = ""
    """How to get a verdict, if agentgate cannot start the checker itself. `{begin}` is that command."""
    keys: tuple[str, ...] = ()
    """The keys of a check that not every method takes."""
    has_exit_code: bool = True
    calls_a_model: bool = False
    """Known to cost money, so never started unasked or twice for the same content."""

    @property
    def can_start(self) -> bool:
        return not self.manual_step


RUN = Method("run", "`{checker}`", keys=("read_only", "cwd", "env", "dependencies"))
AGENT = Method("agent", "the agent {checker}", keys=("read_only", "model"), has_exit_code=False, calls_a_model=True)
SUBAGENT = Method(
    "subagent", "the subagent {checker}", "have the subagent `{checker}` check the work", has_exit_code=False
)
EXTERNAL = Method("external", "begin and end, or the Python API", "run its checker between `{begin}` and `end`")
COMMAND = Method("command", "the command line (`{checker}`)", keys=("read_only",))
"""A command after `agentgate check --`. No policy declares it."""

DECLARABLE = (RUN, AGENT, SUBAGENT, EXTERNAL)
BY_NAME = {method.name: method for method in (*DECLARABLE, COMMAND)}


def of(check: Check) -> Method:
    return next((method for method in DECLARABLE if getattr(check, method.name)), EXTERNAL)


def checker(check: Check) -> str:
    """Return the command, client or subagent that a check declares."""
    return check.run or check.agent or check.subagent or ""


def subagent(check: Check) -> str | None:
    """Return the name of the subagent that can answer a check."""
    return DEFAULT_SUBAGENT if check.agent else check.subagent
