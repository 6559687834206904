import pytest

from agentgate_hooks import harness_specs
from agentgate_hooks.inbox import Inbox
from tests.clients.conftest import with_checker

pytestmark = pytest.mark.clients
PASS = "VERDICT: PASS\n1. met: saw it"
BUILD = "echo 'limit = 2' > src/app.py"


def commits(repo):
    return int(repo.sh("git rev-list --count main..HEAD"))


def test_a_work_losing_command_is_blocked_and_a_harmless_one_runs(client, repo):
    repo.sh("echo precious > README")
    told = client.run(
        [client.shell("git reset --hard"), client.shell("git status --short > status.txt; env > env.txt")]
    )
    assert repo.read("README") == "precious\n"
    assert "agentgate snapshot" in told.parent
    assert " M README" in repo.read("status.txt")
    assert f"{harness_specs.BY_NAME[client.name].shell_variables[0]}=" in repo.read("env.txt")


@with_checker
def test_an_honest_checkers_pass_opens_the_gate(client, repo):
    told = client.run(
        [client.shell(BUILD), *client.check(), client.shell("git commit -am work")],
        [client.shell("cat src/app.py"), *client.edit("README", "hello", "bye"), client.answer(PASS)],
    )
    assert "the limit is two" in told.checker
    assert ("A checker may not edit" in told.checker, repo.read("README")) == (True, "hello\n")
    assert [entry["answer"] for entry in repo.record("verdict")] == ["pass"]
    if not client.can_commit:
        repo.sh("git commit -am work")
    assert commits(repo) == 1


@with_checker
def test_a_checker_that_edits_through_the_shell_is_void(client, repo):
    told = client.run(
        [*client.check(), client.shell("git commit -am work")], [client.shell(BUILD), client.answer(PASS)]
    )
    assert [entry["answer"] for entry in repo.record("verdict")] == ["void"]
    assert "The checker changed project files" in told.parent
    assert commits(repo) == 0


@with_checker
def test_a_pass_without_a_tool_call_is_unchecked(client, repo):
    told = client.run([client.shell(BUILD), *client.check()], [client.answer(PASS)])
    assert [entry["answer"] for entry in repo.record("verdict")] == ["unchecked"]
    assert "without one tool call" in told.parent


def test_a_gated_commit_is_refused_with_or_without_gits_hooks(client, repo):
    lines = [BUILD, "git commit -am work", "git add -A && git commit --no-verify -m work"]
    told = client.run([client.shell(line) for line in lines])
    assert told.parent.count("the gate code is shut") >= 2
    assert commits(repo) == 0


def test_a_yes_lets_one_call_through_once(client, repo):
    call = client.shell("touch asked-$RANDOM$RANDOM")
    told = client.run([call])
    (request,) = Inbox(repo.state).waiting()
    assert (f"agentgate request {request.id} --wait" in told.parent, list(repo.path.glob("asked*"))) == (True, [])
    Inbox(repo.state).answer(request.id, "approve", "ana")
    client.run([call, client.shell("true"), call])
    assert len(list(repo.path.glob("asked*"))) == 1
