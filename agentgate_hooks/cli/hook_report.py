"""What a git hook prints. It runs at every commit, so it gives each piece of advice once a branch."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from agentgate_hooks import messages, state
from agentgate_hooks.cli import gate_report, output
from agentgate_hooks.gates import formatting, hook_scopes, verdicts
from agentgate_hooks.gates.base_policy import tests_gate
from agentgate_hooks.gates.facts import Facts
from agentgate_hooks.gates.values import COMMIT, OPEN, WEAKENED, Report
from agentgate_hooks.git import refs
from agentgate_hooks.git.repo import Repo

_REPEAT_AFTER = 7 * 24 * 3600


def show(repo: Repo, moment: str, judged: Sequence[tuple[Facts, Report]], warnings: Sequence[str] = ()) -> int:
    """Report on the `commit` or the `push`, and return the exit code. `warnings` are about this one alone."""
    reports = [report for _, report in judged]
    if not all(report.ok for report in reports):
        return gate_report.show(reports, f"The {moment} is refused", err=True)
    said = _Said(repo, moment)
    advice = [line for facts, report in judged for line in _advice(repo, moment, facts, report)]
    enforced = [gate for report in reports for gate in report.gates if gate.enforced]
    ungated = [report for facts, report in judged if facts.change.files and not report.gates]
    if enforced:
        for line in dict.fromkeys(map(formatting.summary, enforced)):
            output.say(line, lead="open ", colour="green", err=True)
        output.advise([*warnings, *filter(said.is_news, advice)], in_a_hook=True)
    elif line := next(iter(warnings), "") or next(filter(said.is_news, advice), ""):
        output.say(f"advice: {line} {messages.ADVICE_END}", err=True)
    elif (ungated and not advice and said.is_news(line := formatting.nothing_enforced(ungated[0]))) or (
        not judged and said.is_news(line := "Nothing to enforce: this push brings no new commits.")
    ):
        output.say(line, err=True)
    return messages.PASS


def _advice(repo: Repo, moment: str, facts: Facts, report: Report) -> list[str]:
    """Leave out a gate that lacks only a run of its tests: the hook at which it holds will run them."""
    ahead = [gate for gate in report.gates if gate.status != OPEN and not verdicts.lacks_only_runs(gate, facts)]
    if any(gate.name == tests_gate(facts.rules).name for gate in ahead):  # its line has the command that opens both
        ahead = [gate for gate in ahead if gate.status != WEAKENED or not gate.rule.checks]
    on_base = bool(ahead) and moment == COMMIT and hook_scopes.is_on_base(repo)
    return [*(formatting.ahead(gate, on_base=on_base) for gate in ahead), *report.advice]


class _Said:
    """The lines that a hook has printed lately, on the present branch."""

    def __init__(self, repo: Repo, moment: str) -> None:
        self.folder = state.State(repo).shared("said")
        self.occasion = f"{moment} {refs.current_branch(repo)}"

    def is_news(self, line: str) -> bool:
        """Return whether the line is still to be said, and take it as said from now on."""
        # A next step names the commit of the moment, which makes it no new thing.
        name = state.short_name(f"{self.occasion} {line.partition(' --head ')[0]}")
        with suppress(OSError):  # then it is said again
            state.prune(self.folder, _REPEAT_AFTER)
            if name in state.names(self.folder):
                return False
            state.write(f"{self.folder}/{name}", b"")
        return True
