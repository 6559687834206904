"""Each test does what the summary says, and sees the job turn green."""

import json

from tests import people
from tests.ci.github.hub import NEEDS_SUBAGENT, PAY, PAYMENTS


def run_the_subagent(project, answer):
    common = {"session_id": "s", "cwd": str(project.path), "agent_id": "a1", "agent_type": "checker"}
    for event in (
        {"hook_event_name": "SubagentStart"},
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "cat README"}},
        {"hook_event_name": "SubagentStop", "last_assistant_message": answer},
    ):
        project.agentgate("hook", "claude", stdin=json.dumps({**common, **event}))


def test_a_subagents_check_passes_once_an_agent_is_listed_and_signs_its_verdict(hub):
    robot = people.Person("robot")
    hub.govern(NEEDS_SUBAGENT)
    hub.commit(PAY)
    assert "agentgate enroll NAME --agent" in hub.ci().summary

    hub.dev.sh("git checkout -qb enrol main")
    assert robot.enroll(hub.dev, "--agent").code == 0
    hub.commit()
    enrolment = hub.pull(2)
    assert hub.ci(pull=enrolment).statuses == {"policy": "missing", "code": "open"}
    hub.review(number=2)
    assert hub.ci(pull=enrolment).code == 0
    hub.dev.sh("git checkout -q main; git merge -q enrol; git checkout -q work; git merge -q main")

    summary = hub.ci().summary
    assert "agentgate check audit --sign KEY" in summary and "enroll" not in summary
    refused = hub.dev.agentgate("check", "audit", "--sign", robot.key)
    assert refused.code == 2 and "no verdict on these files to sign" in refused.err
    run_the_subagent(hub.dev, "VERDICT: PASS")
    assert hub.dev.agentgate("check", "audit", "--sign", robot.key).code == 0
    hub.commit()
    assert hub.ci().statuses == {"code": "open"}

    hub.commit(PAY)
    assert hub.dev.agentgate("check", "audit", "--sign", robot.key).code == 2


def test_an_external_check_passes_once_its_verdict_is_signed(hub, tmp_path):
    robot = people.Person("robot")
    hub.govern(NEEDS_SUBAGENT.replace("subagent: checker", "external: true"), f"agents: {{{robot.entry}}}\n")
    hub.commit(PAY)
    assert "agentgate end TOKEN --verdict FILE --sign KEY" in hub.ci().summary
    token = hub.dev.agentgate("begin", "audit").out.strip()
    (tmp_path / "verdict").write_text("pass")
    assert hub.dev.agentgate("end", token, "--verdict", tmp_path / "verdict", "--sign", robot.key).code == 0
    hub.commit()
    assert hub.ci().statuses == {"code": "open"}


def test_listing_the_first_agent_carries_no_other_change_past_a_check(hub):
    listing = f"echo 'agents: {{{people.Person('robot').entry}}}' >> .agentgate/policy.yaml"
    hub.govern(NEEDS_SUBAGENT)
    for more in (PAY, "echo 'mode: unattended' >> .agentgate/policy.yaml"):
        hub.commit(f"git reset -q --hard main; {listing}; {more}")
        assert hub.ci().statuses["code"] == "missing"


def test_a_sole_reviewer_adds_a_second_through_a_pull_request_that_someone_else_opens(hub):
    hub.govern(PAYMENTS, "people: {ana: {github: ana-gh}}\n")
    assert hub.dev.agentgate("enroll", "bo", "--github", "bo-gh").code == 0
    hub.commit()
    assert "someone else must open it" in hub.dev.agentgate("verify").text
    own = hub.pull(author="ana-gh")
    job = hub.ci(pull=own)
    assert job.code == 1 and "Close it, and have someone" in job.summary

    own["state"] = "closed"
    reopened = hub.pull(2, author="bo-gh")
    hub.review("ana-gh", number=2)
    assert hub.ci(pull=reopened).statuses == {"policy": "open"}
