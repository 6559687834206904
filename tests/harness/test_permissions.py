"""Asking for a tool call: the refusal, the inbox, and what each answer is good for."""

import re
import time

import pytest

from tests.people import Terminal

PUBLISH = "true && npm publish"


@pytest.fixture(autouse=True)
def _rules(repo):
    repo.policy("""
        permissions:
          ask: ["Bash(npm publish*)", "Bash(terraform apply*)", "Edit(docs/**)"]
          deny: ["Read(.env)", "Bash(npm publish --force*)"]
          profiles: {checker: {deny: [Write, Edit]}}
    """)


def request_of(refusal):
    return re.search(r"agentgate request (r-\w+) --wait", refusal)[1]


def answer(repo, line=None):
    with Terminal(repo, "agentgate", "approve") as terminal:
        terminal.answer(line)
        return terminal.finish()


def test_a_yes_is_good_for_that_exact_call_once(repo, agent):
    request = request_of(agent.shell(PUBLISH))
    assert request_of(agent.shell(PUBLISH)) == request
    screen = answer(repo).out
    assert PUBLISH in screen and (agent.name == "cursor" or "to finish the job" in screen)
    assert repo.agentgate("request", request, "--wait").code == 0
    assert agent.shell(f"{PUBLISH} --tag next") and agent.shell(PUBLISH, cwd=str(repo.path / "src"))
    assert agent.shell(PUBLISH) is None
    assert request_of(agent.shell(PUBLISH)) != request


def test_one_call_that_is_delivered_twice_spends_one_yes(repo, twins):
    assert len({request_of(twin.shell(PUBLISH)) for twin in twins}) == 1
    answer(repo)
    assert [bool(twin.shell(PUBLISH)) for twin in twins * 2] == [False, False, True, True]


def test_always_holds_for_that_rule_and_profile_until_it_is_revoked(repo, claude):
    claude.shell(PUBLISH)
    answer(repo, "a")
    assert claude.shell("npm publish --tag next") is None
    assert "terraform apply" in claude.shell("npm publish && terraform apply")
    assert claude.shell("npm publish --force") and claude.shell(PUBLISH, **claude.checker)
    (standing,) = repo.agentgate("permissions", "--json").json["always"]
    assert repo.agentgate("permissions", "--revoke", standing["id"]).code == 0
    assert claude.shell(PUBLISH)


def test_a_no_is_passed_on_and_not_asked_again(repo, claude):
    request = request_of(claude.shell(PUBLISH))
    answer(repo, "s not on a Friday")
    assert repo.agentgate("request", request, "--wait").code == 1
    assert "not on a Friday" in claude.shell(PUBLISH)


@pytest.mark.waits
def test_silence_is_a_no_and_a_late_yes_grants_nothing(repo, claude):
    repo.policy("permissions: {ask: [Bash], timeout: 4s}")
    request = request_of(claude.shell("make"))
    with Terminal(repo, "agentgate", "approve") as terminal:
        terminal.expect("to approve")
        waited = repo.agentgate("request", request, "--wait")
        terminal.type("a")
        assert "too late" in terminal.finish().out
    assert (waited.code, "nobody answered in time" in waited.err) == (1, True)
    assert claude.shell("make")
    assert "allowed always (late)" in [entry["answer"] for entry in repo.record("permission")]


def test_a_yes_that_is_not_used_in_time_lapses(repo, claude):
    claude.shell(PUBLISH)
    answer(repo)
    repo.sh("sed -i 's/^permissions:/&\\n  timeout: 0.1s/' .agentgate/policy.yaml")
    time.sleep(0.2)
    assert claude.shell(PUBLISH)


def test_unattended_and_denied_calls_cannot_be_asked_for(repo, claude):
    assert "request" not in claude.call("Read", {"file_path": str(repo.path / ".env")})
    repo.sh("echo 'mode: unattended' >> .agentgate/policy.yaml; git commit -qam unattended")
    assert "unattended" in claude.shell(PUBLISH)
    assert repo.record("permission")[-1]["by"] == "unattended"
    with Terminal(repo, "agentgate", "approve") as terminal:
        assert "Nothing waits" in terminal.finish().out


@pytest.mark.parametrize("rules", ["{default: ask}", "{ask: [Bash]}"])
def test_an_agent_may_always_wait_for_its_answer(repo, claude, rules):
    repo.policy(f"permissions: {rules}")
    request = request_of(claude.shell("make"))
    assert claude.shell(f"agentgate request {request} --wait") is None
    assert claude.shell(f"agentgate request {request} --wait; make")


def test_always_under_the_default_allows_only_that_command(repo, claude):
    repo.policy("permissions: {default: ask}")
    claude.shell("make")
    answer(repo, "a")
    assert (claude.shell("make"), bool(claude.shell("make deploy"))) == (None, True)


def test_a_profile_binds_its_subagent_only(agent):
    if agent.name == "cursor":
        pytest.skip("Cursor does not say whose a tool call is")
    agent.start()
    assert agent.edit("new.txt", **agent.checker)
    agent.stop("done")
    assert agent.edit("new.txt") is None


def test_the_rules_follow_an_agent_out_of_the_project(repo, agent, home, monkeypatch):
    if agent.name != "codex":
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.path))
    assert agent.shell(PUBLISH, cwd=str(home))


def test_a_later_call_with_the_same_id_needs_a_new_yes(repo, claude):
    claude.shell(PUBLISH, tool_use_id="t1")
    answer(repo)
    assert [bool(claude.shell(PUBLISH, tool_use_id="t1")) for _ in range(2)] == [False, True]


def test_a_profile_binds_its_subagent_in_any_letter_case(claude):
    assert claude.edit("new.txt", agent_id="a1", agent_type="Checker")


def test_a_slip_in_the_policy_lifts_no_rule_in_a_fresh_clone(repo, claude):
    repo.sh("echo 'slip: [' >> .agentgate/policy.yaml")
    assert claude.call("Read", {"file_path": ".env"}) and not claude.shell("ls")


def test_a_pattern_does_not_read_past_a_denied_file(repo, gemini):
    repo.write(".env", "secret")
    assert gemini.call("read_many_files", {"include": [".e*"]})
    assert gemini.call("read_many_files", {"include": ["src/**"]}) is None


@pytest.mark.parametrize("line", [None, "s"])
def test_a_calls_arguments_are_kept_only_until_it_is_answered(repo, claude, line):
    claude.shell("npm publish --otp hunter2")
    assert "hunter2" in answer(repo, line).out
    assert repo.attempt("grep -ra hunter2 .git ~").code == 1
