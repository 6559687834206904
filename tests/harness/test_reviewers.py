"""A `checker` subagent as the reviewer of an `agent` check, under the hook settings that `init` writes."""

import pytest

from agentgate_hooks import prompts
from tests import people
from tests.harness.conftest import Agent
from tests.reviewer import RULES


@pytest.fixture
def claude(repo):
    repo.policy(RULES, commit=False)
    repo.sh("agentgate init --harness claude; git add -A; git commit -qm init --no-verify; git checkout -qb work")
    repo.sh("echo 'limit = 3' > src/app.py")
    return Agent(repo)


def run(claude, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, **claude.checker}
    claude.send("PreToolUse", **call)
    if (ran := claude.repo.attempt(command)).code:
        claude.send("PostToolUseFailure", error=f"Exit code {ran.code}", **call)
    else:
        claude.send("PostToolUse", tool_response={"stdout": ran.out}, **call)


def test_it_is_briefed_and_passes_only_after_a_call_that_succeeded(claude, repo):
    prompts.keep(repo.state, "s", "Raise the limit.")
    brief = claude.start()
    assert ("Raise the limit." in brief, "src/app.py (edited)" in brief) == (True, True)
    run(claude, "cat missing.py")
    assert "without one tool call" in claude.stop("VERDICT: PASS")
    run(claude, "git diff")
    claude.stop("VERDICT: PASS")
    assert people.statuses(repo) == {"code": "open"}


def test_an_edit_that_is_put_back_voids(claude, repo):
    claude.start()
    run(claude, "sed -i s/3/2/ src/app.py")
    run(claude, "sed -i s/2/3/ src/app.py")
    assert "src/app.py (edited, then put back)" in claude.stop("VERDICT: PASS")


def test_removing_a_secret_from_a_handed_back_answer_hides_no_fail(claude, repo):
    claude.start()
    run(claude, "git diff")
    answer = "VERDICT: PASS\n-----BEGIN PRIVATE KEY-----\nVERDICT: FAIL"
    claude.call("SubagentHandback", {"message": answer}, **claude.checker)
    assert "two verdicts that disagree" in claude.stop("Done.")


def test_work_committed_onto_the_base_since_the_prompt_is_in_the_brief(claude, repo):
    repo.sh("git checkout -q main; git checkout -q src")
    claude.send("UserPromptSubmit", prompt="Raise the limit.")
    repo.sh("echo 'limit = 3' > src/app.py; git commit -qam work")
    assert "src/app.py (edited)" in claude.start()
