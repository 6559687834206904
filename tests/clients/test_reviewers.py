"""`agent:` with each real client and a scripted model."""

import json

import pytest

from tests.clients.conftest import Claude, Codex, Copilot, Gemini, OpenCode, started
from tests.clients.scripted_model import OUTAGE
from tests.reviewer import FINDING

pytestmark = pytest.mark.clients
LOOK = "git diff"


@pytest.fixture(params=[Claude, Codex, Gemini, Copilot, OpenCode], ids=lambda kind: kind.__name__.lower())
def reviewer(request, repo, home):
    name, model = request.param.__name__.lower(), ", model: gemini-2.5-flash" if request.param is Gemini else ""
    gates = "gates: {code: {paths: [src/], checks: [review]}}"
    repo.policy(f"checks: {{review: {{agent: {name}{model}}}}}\n{gates}", commit=False)
    repo.sh(f"agentgate init --harness {name}; git add -A; git commit -qm init --no-verify; git checkout -qb work")
    repo.sh("echo 'limit = 3' > src/app.py")
    yield from started(request.param, repo, home)


def on_path(client, then):
    """Return a launcher that puts the client's program on PATH, and then runs a line of shell."""
    return ["sh", "-c", f'mkdir -p ~/bin; ln -sf "$1" ~/bin/{client.name}; PATH=~/bin:$PATH; {then}', "sh"]


def review(client, *turns):
    client.launcher = on_path(client, "agentgate check --json > ~/result.json; true")
    client.told = client.run([], turns).checker
    return json.loads((client.home / "result.json").read_text())


def answer(client, verdict, *findings):
    structured = {"criteria": [], "findings": findings, "verdict": verdict}
    if isinstance(client, Claude):
        return ["StructuredOutput", structured]
    if isinstance(client, Codex):
        return json.dumps(structured)
    return "\n".join([f"VERDICT: {verdict.upper()}", *("- {file}:{line}: {text}".format(**it) for it in findings)])


def test_a_pass_opens_the_gate(reviewer, repo):
    result = review(reviewer, reviewer.shell(LOOK), answer(reviewer, "pass"))
    assert result["outcome"] == "pass", result["reason"]
    assert "+limit = 3" in reviewer.told
    assert "src/app.py (edited)" in reviewer.told
    assert repo.agentgate("verify").code == 0


def test_a_fail_has_its_findings(reviewer):
    result = review(reviewer, reviewer.shell(LOOK), answer(reviewer, "fail", FINDING))
    assert (result["outcome"], result["findings"]) == ("fail", [FINDING])


def test_a_pass_without_a_tool_call_is_unchecked(reviewer):
    assert "without one tool call" in review(reviewer, answer(reviewer, "pass"))["reason"]


def test_an_edit_voids(reviewer):
    result = review(reviewer, reviewer.shell("sed -i s/3/2/ src/app.py"), answer(reviewer, "pass"))
    assert (result["outcome"], result["changed"]) == ("void", [{"path": "src/app.py", "how": "edited"}])


def test_an_outage_is_unchecked(reviewer):
    result = review(reviewer, reviewer.shell(LOOK), OUTAGE)
    assert (result["outcome"], result["cause"]) == ("unchecked", "outage")


@pytest.mark.parametrize("reviewer", [Claude], indirect=True)
def test_in_an_agents_shell_the_reviewer_is_not_sent_back(reviewer, repo):
    reviewer.launcher = on_path(reviewer, 'exec "$@"')
    told = reviewer.run(
        [reviewer.shell("echo 'limit = 4' > src/app.py; agentgate check")],
        [reviewer.shell(LOOK), answer(reviewer, "fail", FINDING)],
    )
    assert "src/app.py:1: the limit is off by one" in told.parent
    assert "The person asked:\\n> go" in told.checker
    assert "agentgate check" not in told.checker
    assert [entry["answer"] for entry in repo.record("verdict")] == ["fail"]
