"""Real Codex, in its usual sandbox, runs the command that each refusal advises."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from agentgate_hooks.inbox import Inbox
from agentgate_hooks.record import reading
from tests.clients.conftest import Codex
from tests.clients.scripted_model import ADVICE
from tests.people import Person, eventually, govern

pytestmark = [pytest.mark.clients, pytest.mark.parametrize("client", [Codex], indirect=True, ids=["codex"])]
COMMIT = "git commit --no-verify -am work"


def answers(repo):
    """What the hook said to each tool call."""
    return [entry["answer"] for entry in repo.record("tool")]


def test_the_advised_check_and_request_open_the_gate(client, repo):
    ana = Person("ana")
    repo.sh("git checkout -q main; git branch -D work; mv .git/hooks .git/hooks-off")
    rules = """
        checks: {tests: {run: "true", verdict: exit-code}}
        gates: {code: {paths: [src/], checks: [tests], approvals: 1, at: commit}}
    """
    govern(repo, rules, [ana])
    repo.sh("mv .git/hooks-off .git/hooks; echo 'limit = 2' > src/app.py")
    lines = ["touch .git/x ~/x 2> build.log", COMMIT, ADVICE, COMMIT, ADVICE, "agentgate verify && touch verified"]
    repo.write(".git/info/exclude", "build.log\n")
    with ThreadPoolExecutor() as pool:
        agent = pool.submit(client.run, [client.shell(line) for line in lines])
        eventually(lambda: agent.done() or Inbox(repo.state).waiting(), 120)
        ana.approve(repo)
        told = agent.result()
    assert repo.read("build.log").count("Read-only file system") == 2
    assert answers(repo) == ["allowed", "refused", "allowed", "refused", "allowed", "allowed"]
    assert "approved by ana" in told.parent
    (repo.path / "verified").unlink()
    repo.sh("git add -A; git commit -m work")
    assert reading.verify(repo.state).faults == []


def test_the_advised_snapshot_lifts_the_refusal(client, repo):
    repo.write("notes", "precious")
    client.run([client.shell(line) for line in ("git clean -f", ADVICE, "git clean -f")])
    assert (answers(repo), (repo.path / "notes").exists()) == (["refused", "allowed", "allowed"], False)
    repo.agentgate("restore", repo.record("snapshot")[0]["answer"])
    assert repo.read("notes") == "precious"


def test_the_advised_wait_ends_with_a_persons_yes(client, repo):
    with ThreadPoolExecutor() as pool:
        agent = pool.submit(client.run, [client.shell(line) for line in ("touch asked", ADVICE, "touch asked")])
        eventually(lambda: agent.done() or len(answers(repo)) == 2, 120)
        (request,) = Inbox(repo.state).waiting()
        Inbox(repo.state).answer(request.id, "approve", "ana")
        assert "was approved by ana" in agent.result().parent
    assert (repo.path / "asked").exists()
