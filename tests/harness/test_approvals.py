"""What an agent is told about approvals."""

import json

from tests.people import Person, govern


def test_an_approval_is_repeated_only_while_it_holds(repo, claude):
    ana = Person("ana")
    govern(repo, "gates: {pay: {paths: [pay], approvals: 1}}", [ana])
    repo.write("pay", "1")
    ana.approve(repo, "pay")
    repo.write("README", "unrelated")
    assert "was approved by ana" in json.dumps(claude.send("UserPromptSubmit", prompt="go"))
    repo.write("pay", "2")
    assert claude.send("SubagentStart", agent_id="b1", agent_type="builder") is None
    assert claude.send("SessionStart", source="startup") is None
