"""The agent's own run of a check's command counts, unless it may differ from the one that `check` would make."""

import pytest

from agentgate_hooks.harness import own_runs
from tests.harness.turns import BUG, GOOD, Session, project

SUITE = "sh tests/run.sh"


@pytest.fixture
def me(repo):
    return Session(project(repo))


def verdicts(session):
    return [entry["answer"] for entry in session.repo.record("verdict")]


def test_a_plain_run_counts(me):
    me.prompt()
    me.run(GOOD)
    me.run(f"cd .. && {SUITE}", cwd="src")
    assert me.stop() == "Done: tests passed"
    assert me.repo.sh("agentgate check").startswith("Nothing to run")


def test_activating_the_checks_own_virtual_environment_counts(repo):
    repo.sh("mkdir -p .venv/bin other/bin; touch .venv/bin/activate other/bin/activate")
    me = Session(project(repo, run=f"'PATH=\"$PWD/.venv/bin:$PATH\" {SUITE}'"))
    me.run(f"source other/bin/activate && {SUITE}")
    assert verdicts(me) == []
    me.run(f"source .venv/bin/activate && {SUITE} 2>&1 | tail -3")
    assert verdicts(me) == ["pass"]


def test_npms_other_name_for_the_command_counts(repo, monkeypatch):
    repo.sh("mkdir ../bin; echo 'echo ok' > ../bin/npm; chmod +x ../bin/npm")
    monkeypatch.setenv("PATH", str(repo.path.parent / "bin"), prepend=":")
    me = Session(project(repo, run="npm test"))
    me.run("npm run test:fast")
    me.run("npm run test")
    assert verdicts(me) == ["pass"]


def test_a_run_that_says_that_it_wrote_a_snapshot_counts(repo):
    repo.write("tests/snap.sh", 'touch "tests/$(cat ../name)"; cat ../summary\n')
    me = Session(project(repo, run="sh tests/snap.sh"))
    for name, summary in [("a.snap", "Snapshots  1 passed"), ("b.js", "Snapshots  1 written")]:
        repo.sh(f"echo {name} > ../name; echo {summary} > ../summary")
        me.run("sh tests/snap.sh")
    assert verdicts(me) == []
    repo.sh("echo c.snap > ../name")
    me.run("sh tests/snap.sh")
    assert verdicts(me) == ["pass"]


def test_tail_hides_no_exit_status(me):
    assert me.run(f"{SUITE} 2>&1 | tail -n 1") == "finished"
    me.run(f"{SUITE} 2>&1 | tail", meanwhile="true")
    me.repo.sh(BUG)
    me.run(f"{SUITE} 2>&1 | tail -5")
    assert verdicts(me) == ["pass", "pass", "fail"]


def test_a_run_that_may_differ_leaves_no_verdict(me, monkeypatch):
    for line in (f"{SUITE} || true", f"X=1 {SUITE}", f"{SUITE} | head", f"{SUITE} --fast", f"cd src && {SUITE}"):
        me.run(line)
    me.run(SUITE, cwd="src")
    me.run(SUITE, meanwhile=GOOD)
    me.run(SUITE, meanwhile="touch src/new.py")
    me.run(SUITE, response={"backgroundTaskId": "b1"})
    with monkeypatch.context() as patch:
        patch.setenv("PYTEST_ADDOPTS", "-k nothing")
        me.run(SUITE)
    me.run("export PATH=$PWD/fakes:$PATH")
    me.run(SUITE)
    assert verdicts(me) == []


def test_the_report_must_bear_out_a_run_in_a_shell_with_settings_of_its_own(repo, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    repo.write("test_two.py", "def test_a(): pass\ndef test_b(): pass\n")
    me = Session(project(repo, run="pytest -q"))
    me.run("pytest -q", shell_variables={"PYTEST_ADDOPTS": "-k test_a"})
    me.run("cd . && python -m pytest -v")
    assert [entry["result"]["tests"]["passed"] for entry in repo.record("verdict")] == [2]


@pytest.mark.parametrize(
    ("ending", "lines"),
    [("tail", 10), ("tail -20", 20), ("tail -n 5", 5), ("tail -n5", 5)]
    + [(ending, None) for ending in ("tail -f", "tail 5", "tail -n +2", "tail -0", "tail -5; true", "| tail", "head")],
)
def test_only_a_plain_tail_is_taken_off(ending, lines):
    assert own_runs.without_tail(f"make |{ending}") == (("make", lines) if lines else (f"make |{ending}", None))


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        ("cat > a.js <<'EOF'\nexport const a = 1;\nfunction b() {}\nEOF", False),
        ("echo \"x; it('adds', () => {})\" > a.js", False),
        ("cat > a.js <<EOF\nlet a\nEOF\nexport A=1", True),
        ("echo $((1 << n ))\nexport A=1", True),
        ("source /dev/stdin <<EOF\nA=1\nEOF", True),
        ("npm() { true; }", True),
    ],
)
def test_code_that_is_written_to_a_file_does_not_change_the_shell(line, changes):
    assert own_runs.may_change_shell(line) == changes
