"""Commands in a sandbox like Codex's, which cannot write .git or HOME, and what the outside makes of them."""

import json
import os
import re
import stat
import subprocess
from pathlib import Path

import pytest

from agentgate_hooks import outbox, record, state
from agentgate_hooks.inbox import Inbox
from agentgate_hooks.record import reading
from tests.people import Person, Terminal, govern, install_git_hooks, statuses
from tests.project import Project
from tests.sandbox import Sandboxed

POLICY = """
    checks: {tests: {run: "test -z $FAIL", verdict: exit-code}}
    gates: {code: {paths: [src/], checks: [tests], at: commit}}
"""


@pytest.fixture
def inside(repo):
    yield Sandboxed(repo)
    for path in repo.state.outbox_paths():
        state.remove(path)


def hook(repo, command):
    event = {"hook_event_name": "PreToolUse", "cwd": str(repo.path), "session_id": "s", "tool_name": "Bash"}
    return repo.agentgate("hook", "codex", stdin=json.dumps({**event, "tool_input": {"command": command}})).out


def test_a_pass_in_the_sandbox_opens_the_gate_on_both_sides_and_outlives_the_temporary_folder(repo, inside):
    repo.policy(POLICY)
    repo.sh("git checkout -qb work; echo 'limit = 2' > src/app.py")
    assert inside.attempt("touch .git/x || touch ~/x").code == 1
    inside.sh("! agentgate verify; agentgate check; agentgate verify; agentgate log | grep 'check tests: pass'")
    assert repo.sh("git status --short --ignored") == "M src/app.py"
    assert "deny" not in hook(repo, "git commit --no-verify -am work")
    state.remove(repo.state.outbox_paths()[0])
    assert repo.agentgate("verify").code == 0
    assert [(entry["answer"], entry["sandboxed"]) for entry in repo.record("verdict")] == [("pass", True)]
    assert reading.verify(repo.state).faults == []


def test_the_newest_verdict_counts_whichever_side_made_it(repo, inside, home):
    repo.policy(POLICY)
    repo.sh("git checkout -qb work; echo 'limit = 2' > src/app.py; agentgate check tests")
    inside.sh("agentgate verify; FAIL=1 agentgate check tests || true")
    assert repo.agentgate("verify").code == 1
    inside.sh("agentgate check tests")
    repo.agentgate("check", "tests", env={"FAIL": "1"})
    assert inside.agentgate("verify").code == 1


def test_a_snapshot_in_the_sandbox_lifts_the_refusal_and_restores_on_both_sides(repo, inside):
    repo.sh("echo precious > README")
    assert "agentgate snapshot" in hook(repo, "git reset --hard")
    identity = re.search(r"\b[0-9a-f]{8}\b", inside.sh("agentgate snapshot"))[0]
    assert "deny" not in hook(repo, "git reset --hard")
    state.remove(repo.state.outbox_paths()[0])
    for side in (inside, repo):
        repo.sh("git reset -q --hard")
        side.sh(f"agentgate restore {identity}")
        assert repo.read("README") == "precious\n"


def test_the_other_commands_work_or_say_where_they_do(repo, inside):
    repo.policy("checks: {review: {external: true}}")
    repo.sh("agentgate item add 'Raise the limit'")
    inside.sh("""
        token=$(agentgate begin review); echo PASS | agentgate end "$token" --verdict -
        agentgate fingerprint; agentgate guard ls; agentgate permissions; agentgate log --verify
        agentgate item list | grep 'Raise the limit'
    """)
    for arguments in (["init", "--harness", "codex"], ["item", "add", "More"]):
        ran = inside.agentgate(*arguments)
        assert (ran.code != 0, "outside the sandbox" in ran.err) == (True, True), ran.text


def entry(kind, **fields):
    return {"time": "2030-01-01T00:00:00Z", "kind": kind, "asked": "x", "answer": "pass", "by": "ana", **fields}


@pytest.mark.parametrize(
    "forged",
    [
        entry("approval", answer="approve", keys=["answer gate pay 1"]),
        entry("consent"),
        entry("permission"),
        entry("item", item=1),
        entry("request", answer="stop", keys=["answer gate pay 1"]),
        entry("verdict", keys=["item 1"], result={"way": {"by": "run"}}),
        entry("verdict", keys=["verdict review 1"], result={"way": {"by": "subagent"}}),
        entry("check", n=7),
        entry("check", keys="verdict"),
        {"kind": ["check"]},
    ],
)
def test_no_decision_can_be_forged_through_the_outbox(repo, inside, forged):
    outbox.post(repo.state, "record", forged)
    assert repo.record() == []
    record.collect(repo.state)
    assert (repo.record(), list(outbox.peek(repo.state, "record"))) == ([], [])


def request(**fields):
    details = {"head": None, "base": None, "staged": False, "kind": "approval"}
    asked = {"id": "r-00000000", "kind": "gate", "subject": "pay", "digest": "1", "details": details, "asked": 1.0}
    return {**asked, "deadline": None, "status": "waiting", "by": "", "note": "", **fields}


def test_no_answer_can_be_forged_through_the_outbox(repo, inside):
    inbox = Inbox(repo.state)
    permission = inbox.ask("permission", "Bash call", "1", {"rule": "Bash(ls)"})
    for forged in (
        request(status="approve", by="ana"),
        request(id=permission.id, subject="Bash call", digest="2"),
        request(id=permission.id, kind="permission", subject="Bash call", status="approve"),
        request(details={**request()["details"], "base": "--output=file"}),
        request(details={**request()["details"], "commits_answer": True}),
        request(id="r-11111111", root="/elsewhere"),
    ):
        outbox.post(repo.state, outbox.requests_topic(repo.state), forged)
    assert [(one.id, one.root) for one in inbox.waiting()] == [
        ("r-11111111", str(repo.path)),
        (permission.id, str(repo.path)),
    ]
    assert (inbox.get(permission.id), inbox.get("r-00000000")) == (permission, None)


@pytest.mark.parametrize("linked", ["outbox", "record", "record/1"])
def test_the_outside_follows_no_link_in_the_outbox(repo, inside, home, linked):
    private = home / "outbox"
    state.write(str(private / "record" / "1"), json.dumps(entry("check")).encode())
    link = Path(repo.state.outbox().folder, linked.removeprefix("outbox"))
    state.remove(str(link))
    state.make_folder(str(link.parent))
    link.symlink_to(private / linked.removeprefix("outbox"))
    record.append(repo.state, "tool", asked="Bash", answer="allowed", by=record.THE_POLICY)
    assert ([one["kind"] for one in repo.record()], (private / "record" / "1").exists()) == (["tool"], True)


def test_a_pipe_or_junk_in_the_outbox_is_dropped(repo, inside):
    folder = Path(state.make_folder(repo.state.outbox().shared("record")))
    os.mkfifo(folder / "1")
    (folder / "2").write_text("[" * 100_000)
    (folder / "3").mkdir()
    outbox.post(repo.state, "record", entry("check"))
    record.append(repo.state, "tool", asked="Bash", answer="allowed", by=record.THE_POLICY)
    assert ([one["kind"] for one in repo.record()], os.listdir(folder)) == (["check", "tool"], [])


@pytest.mark.parametrize("squat", ["mkdir -m 777 $1", "mkdir -m 700 $1.real; ln -s $1.real $1"])
def test_a_folder_that_another_user_could_have_made_is_neither_written_nor_read(repo, home, monkeypatch, squat):
    taken, free = home / "taken" / "user", home / "free" / "user"
    taken.parent.mkdir()
    subprocess.run(["sh", "-c", squat, "sh", taken], check=True)
    monkeypatch.setattr(state.State, "outbox_paths", lambda _: [str(taken / "p"), str(free / "p")])
    state.write(str(taken / "p" / "record" / "1"), json.dumps(entry("check")).encode())
    assert (repo.state.outbox().folder, repo.record()) == (str(free / "p"), [])
    assert stat.S_IMODE(free.stat().st_mode) == 0o700


@pytest.mark.parametrize(("answer", "code", "told"), [(None, 0, "approved by ana"), ("stop", 1, "ana")])
def test_a_waiting_agent_gets_the_persons_answer(repo, inside, answer, code, told):
    govern(repo, "gates: {pay: {paths: [src/], approvals: 1}}", [ana := Person("ana")])
    repo.sh("echo 'limit = 2' > src/app.py")
    with Terminal(repo, *inside.prefix(), "agentgate", "request", "pay", "--wait", "-m", "Raised it") as agent:
        agent.expect("Waiting")
        assert "Raised it" in ana.attempt(repo, say=answer).out
        ran = agent.finish()
    assert (ran.code, told in ran.out) == (code, True), ran.out


def test_silence_is_a_no_on_both_sides(repo, inside):
    govern(repo, "gates: {pay: {paths: [src/], approvals: 1, timeout: 0.1s}}", [Person("ana")])
    repo.sh("echo 'limit = 2' > src/app.py")
    assert "nobody answered" in inside.agentgate("request", "pay", "--wait").err
    assert (statuses(repo), Inbox(repo.state).latest("gate", "pay").status) == ({"pay": "rejected"}, "timed-out")


def test_a_hook_call_puts_a_request_before_a_person_in_any_folder(repo, inside, home):
    govern(repo, "gates: {pay: {paths: [src/], approvals: 1}}", [ana := Person("ana")])
    inside.sh("echo 'limit = 2' > src/app.py; agentgate request pay")
    hook(repo, "ls")
    state.remove(repo.state.outbox_paths()[0])
    ana.approve(Project(home))
    assert statuses(inside) == {"pay": "open"}


def test_the_advice_for_a_commit_that_stages_its_own_files_needs_no_staging(repo, inside):
    govern(repo, "gates: {pay: {paths: [src/], approvals: 1, at: commit}}", [Person("ana")])
    repo.sh("echo 'limit = 2' > src/app.py")
    advised = re.search(r"(agentgate request .*) --wait", hook(repo, "git commit -nam work"))[1]
    assert "waits for a person" in inside.sh(advised)
    repo.write("src/new.py", "")
    assert "First stage those files" in hook(repo, "git commit -nam work")


def test_a_hook_runs_again_what_failed_only_in_the_sandbox(repo, inside):
    repo.policy(POLICY)
    install_git_hooks(repo)
    repo.sh("git checkout -qb work; echo 'limit = 2' > src/app.py")
    assert inside.attempt("FAIL=1 agentgate check").code == 1
    ran = repo.attempt("git commit -qam work")
    assert (ran.code, "tests passed" in ran.err, "flaky" in ran.err) == (0, True, False)


def test_go_and_uv_get_caches_that_the_sandbox_can_write(repo, inside):
    repo.policy("checks: {tests: {run: 'mkdir -p $GOCACHE/a ${UV_CACHE_DIR:?}/b', verdict: exit-code}}")
    assert inside.agentgate("check", "tests").code == 0
