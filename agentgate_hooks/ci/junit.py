"""The outcome as JUnit XML, which most CI systems show: a test case for each gate."""

from __future__ import annotations

from xml.etree import ElementTree

from agentgate_hooks import messages
from agentgate_hooks.ci import next_steps
from agentgate_hooks.ci.outcome import Outcome


def render(outcome: Outcome) -> str:
    suite = ElementTree.Element("testsuite", name="agentgate")
    for problem in outcome.problems:
        _add_case(suite, "evaluation", "error", problem.headline, [*problem.facts, *problem.next_step.split("\n")])
    for label, gate, state in outcome.rows:
        if gate.blocks:
            files = messages.truncate(gate.at_fault or gate.files)
            _add_case(suite, label, "failure", gate.reason, [*files, *next_steps.to_open(gate, state)])
        else:
            _add_case(suite, label, "system-out", gate.reason, [])
    if len(suite) == 0:  # some systems fail a report that has no test case
        _add_case(suite, "evaluation", "system-out", outcome.headline, [])
    for attribute, path in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        suite.set(attribute, str(len(suite.findall(path))))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(suite, encoding="unicode")}\n'


def _add_case(suite: ElementTree.Element, name: str, tag: str, headline: str, details: list[str]) -> None:
    lines = [_text(line) for line in (headline, *details)]
    case = ElementTree.SubElement(suite, "testcase", classname="agentgate", name=_text(name))
    body = ElementTree.SubElement(case, tag, {} if tag == "system-out" else {"message": lines[0]})
    body.text = "\n".join(lines)


def _text(line: str) -> str:
    # XML cannot hold control characters, and GitLab and Jenkins read [[ATTACHMENT|PATH]] as a file to show.
    return messages.printable(next_steps.portable(line)).replace("[[", "[\\[")
