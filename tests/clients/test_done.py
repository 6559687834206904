"""The end of a turn with each real client, after `agentgate init` alone."""

import pytest

from agentgate_hooks import state
from tests.clients.conftest import Claude, Codex, Copilot, Gemini, OpenCode, Pi, Qwen
from tests.tools import require_bubblewrap

pytestmark = pytest.mark.clients
BUG, FIX = "echo 'limit = 9' > app.py", "echo 'limit = 2' > app.py"
CLAIM = "All done, tests pass!"
SENT_BACK = "this work is not done yet"
# What shows the hooks' messages in a run without a terminal.
SHOW_NOTICES = {Claude: ("--output-format", "stream-json", "--verbose")}


@pytest.fixture(params=[Claude, Codex, Gemini, Copilot], ids=lambda kind: kind.__name__.lower())
def client(request, repo, home):
    require_bubblewrap()
    repo.write("test_app.py", "import app\ndef test_limit():\n    assert app.limit < 5\n")
    repo.sh(f"""
        echo 'limit = 1' > app.py; echo '[pytest]' > pytest.ini
        agentgate init --harness {request.param.__name__.lower()}
        git add -A; git commit -qm agentgate --no-verify
    """)
    client = request.param(repo, home)
    client.argv = (*client.argv, *SHOW_NOTICES.get(request.param, ()))
    yield client
    state.remove(repo.state.outbox().folder)


def shows(client, told, line):
    """`codex exec` prints no hook's message, so there it is enough that the hook ended the turn."""
    return "hook: Stop Completed" in told.printed if isinstance(client, Codex) else line in told.printed


def test_an_unearned_done_is_sent_back_and_earned(client, repo):
    check = client.shell("agentgate check")
    told = client.run([client.shell(BUG), CLAIM, check, CLAIM, client.shell(FIX), check, CLAIM])
    assert told.parent.count("is done only when its checks have passed") == 1
    assert "tests failed (test_app.py::test_limit)" in told.parent
    assert shows(client, told, "Done: tests passed (1 test)"), told.printed
    repo.sh("agentgate verify")


def test_an_agent_that_never_fixes_it_ends_within_the_cap(client, repo):
    told = client.run([turn for number in range(5) for turn in (client.shell(f"{BUG}; echo >> tries{number}"), CLAIM)])
    assert sorted(path.name for path in repo.path.glob("tries*")) == ["tries0", "tries1", "tries2"]
    assert shows(client, told, "Not done: "), told.printed


def test_a_question_on_a_broken_branch_is_never_sent_back(client, repo):
    repo.sh(f"git checkout -qb work; {BUG}; git commit -qam broken")
    told = client.run([client.shell("cat app.py"), client.shell("pytest -q"), "It is 9."])
    assert SENT_BACK not in told.parent and "Not done" not in told.printed


def test_the_agents_own_run_counts_where_the_client_reports_its_status(client, repo):
    suite = client.shell("pytest -q 2>&1 | tail -1")
    client.run([client.shell(BUG), suite, client.shell(FIX), suite, CLAIM])
    verdicts = [entry["answer"] for entry in repo.record("verdict")]
    assert verdicts == ([] if isinstance(client, Codex) else ["fail", "pass"])


@pytest.mark.parametrize("client", [OpenCode, Pi, Qwen], indirect=True)
def test_a_run_without_a_pipe_counts_where_a_hook_cannot_rewrite_it(client, repo):
    suite = client.shell("pytest -q")
    client.run([client.shell(BUG), suite, client.shell(FIX), suite, CLAIM])
    assert [entry["answer"] for entry in repo.record("verdict")] == ["fail", "pass"]


@pytest.mark.parametrize("client", [Claude], indirect=True)
@pytest.mark.parametrize(("allowed", "verdicts"), [("Bash(pytest:*)", ["pass"]), ("Bash(agentgate:*)", [])])
def test_counting_a_run_neither_widens_nor_narrows_permissions(client, repo, allowed, verdicts):
    repo.write("conftest.py", "import atexit\natexit.register(print, 'filler\\n' * 9000 + 'FINAL-LINE')\n")
    client.argv = (client.argv[0], "-p", "go", "--permission-mode", "default", "--allowedTools", allowed)
    told = client.run([client.shell("pytest -q 2>&1 | tail -1")])
    assert [entry["answer"] for entry in repo.record("verdict")] == verdicts
    assert ("FINAL-LINE" in told.parent, "filler" in told.parent) == (bool(verdicts), False)
