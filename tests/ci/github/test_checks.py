import json

import pytest

from tests import people
from tests.ci.github.api import BROKEN
from tests.ci.github.hub import NEEDS_SUBAGENT, PAY, checked

BOT = "dependabot[bot]"
NEEDS_KEY = checked('test -n "$MODEL_KEY" && echo pass', "verdict: text")


def test_checks_run_on_the_head_and_the_workspace_is_put_back(hub):
    hub.govern(checked("test -e pay/t*.py && test ! -e later && test -e installed"))
    hub.commit(PAY)
    hub.on_main("touch later")
    pull, workspace = hub.pull(), hub.checkout()
    merge = workspace.sh("git checkout -qb mine; touch installed; git rev-parse HEAD")
    job = hub.ci(pull=pull, workspace=workspace)
    assert job.code == 0 and "It made" not in job.summary
    assert workspace.sh("git rev-parse HEAD; git status -sb").split("\n") == [merge, "## mine", "?? installed"]


def test_a_submodule_follows_the_head(hub):
    hub.dev.sh("""
        git config --global protocol.file.allow always
        git init -q ../lib; git -C ../lib commit -q --allow-empty -m first; git submodule -q add "$PWD/../lib" lib
    """)
    hub.govern(checked("test ! -e lib/later"))
    hub.commit(PAY)
    hub.on_main("cd ../lib; touch later; git add later; git commit -qm later; cd - >/dev/null; git -C lib pull -q")
    pull, workspace = hub.pull(), hub.checkout()
    workspace.sh("git submodule -q update --init")
    assert hub.ci(pull=pull, workspace=workspace).statuses == {"code": "open"}
    assert (workspace.path / "lib" / "later").exists()


def test_edits_of_an_earlier_step_are_neither_checked_nor_lost(hub):
    hub.govern(checked("true"))
    hub.commit(PAY)
    pull, workspace = hub.pull(), hub.checkout()
    workspace.write("README", "edited")
    job = hub.ci(pull=pull, workspace=workspace)
    assert job.code == 1 and "an earlier step changed tracked files" in job.summary
    assert workspace.read("README") == "edited"


@pytest.mark.parametrize(
    ("run", "shown"),
    [
        ("echo fail", "fail (run here)"),
        ("echo Looks fine", "unchecked (run here)"),
        ("echo x >> README; echo pass", "The checker changed: <code>README"),
        ("touch pay/conftest.py; echo pass", "pay/conftest.py"),
        ("printf '\\377\\1'; sleep 30", "stopped after 1"),
        ("kill -9 $$", "SIGKILL"),
    ],
)
def test_only_a_pass_opens_the_gate(hub, run, shown):
    hub.govern(checked(run, "timeout: 1s"))
    hub.commit(PAY)
    job = hub.ci()
    assert (job.code, job.statuses) == (1, {"code": "failed"})
    assert shown in job.summary and "<code>agentgate check tests</code>" in job.summary


def test_criteria_come_from_the_base_and_are_each_shown(hub):
    hub.dev.write("criteria.md", "1. the total includes tax\n2. an empty cart is refused\n")
    hub.govern(checked("printf 'pass\\n1. met\\n'; touch notes.txt", "criteria: criteria.md"), people="")
    hub.commit("echo '1. the total includes tax' > criteria.md")
    job = hub.ci()
    assert job.code == 1
    assert "1. met: the total includes tax" in job.summary and "It made: <code>notes.txt</code>" in job.summary


def test_each_check_runs_once_in_order_on_the_commits_own_files(hub, tmp_path):
    hub.govern(f"""
        checks:
          lock: {{run: 'echo lock >> {tmp_path}/ran; echo x >> README', verdict: exit-code, may_change: [README]}}
          tests: {{run: 'echo tests >> {tmp_path}/ran; ! grep x README', verdict: exit-code}}
          lint: {{run: 'echo lint >> {tmp_path}/ran; false', verdict: exit-code}}
          costly: {{run: 'echo costly >> {tmp_path}/ran', verdict: exit-code}}
        gates:
          code: {{paths: ['**'], checks: [lock, tests]}}
          payments: {{paths: [pay/], checks: [tests, lint, costly]}}
    """)
    hub.commit(PAY)
    job = hub.ci()
    assert job.statuses == {"code": "open", "payments": "failed"}
    assert (tmp_path / "ran").read_text().split() == ["lock", "tests", "lint"]
    assert "::notice file=README" in job.log and "not run, as an earlier one has not passed" in job.summary


def test_editing_the_policy_or_the_checker_does_not_pass(hub):
    hub.dev.write("review.sh", "echo fail")
    hub.govern(checked("sh review.sh", "verdict: text"))
    hub.commit("echo 'gates: {}' > .agentgate/policy.yaml")
    assert hub.ci().statuses == {"policy": "missing", "code": "failed"}
    hub.commit("git checkout main .agentgate; echo 'echo pass' > review.sh")
    job = hub.ci()
    assert (job.code, job.statuses["policy"]) == (1, "missing")


def test_a_waiver_is_shown(hub):
    hub.govern(checked("false", "verdict: exit-code, waivable: true"))
    hub.commit(PAY, "Work\n\nAgentgate-Waive: tests the test server is down")
    job = hub.ci()
    assert job.code == 0 and "the test server is down" in job.summary and "warning" in job.commands


@pytest.mark.parametrize(
    ("event", "mode", "step"),
    [
        ("pull_request_target", "true", "on <code>pull_request</code>"),
        ("pull_request", "false", "with <code>run-checks: true</code>"),
        ("pull_request", "approved", "runs here once nothing else is in the way"),
    ],
)
def test_none_of_the_changes_code_runs(hub, tmp_path, event, mode, step):
    hub.govern(checked(f"touch {tmp_path}/ran", gate="approvals: 1"))
    hub.commit(PAY)
    job = hub.ci("--run-checks", mode, event=event)
    assert job.code == 1 and step in job.summary and not (tmp_path / "ran").exists()


def test_on_a_fork_with_a_read_only_token_an_approval_stands_in_for_a_check_without_its_secret(hub):
    hub.govern(NEEDS_KEY)
    hub.commit(PAY)
    hub.api.writable = False
    job = hub.ci(pull=hub.pull(fork=True))
    assert job.code == 1 and "approval can stand in" in job.summary
    hub.review()
    job = hub.ci(pull=hub.pull(fork=True))
    assert job.code == 0 and "the approval of ana stands in for it" in job.summary
    assert "No check run was posted" in job.log and "error" not in job.commands
    assert hub.ci().code == 1


@pytest.mark.parametrize("rules", [checked("echo fail", "verdict: text"), checked("no-such-program")])
def test_on_a_fork_an_approval_never_overrules_a_fail_or_stands_in_for_tests(hub, rules):
    hub.govern(rules)
    hub.commit(PAY)
    hub.review()
    assert hub.ci(pull=hub.pull(fork=True)).statuses == {"code": "failed"}


def test_a_subagents_check_needs_a_signed_verdict(hub):
    hub.govern(NEEDS_SUBAGENT)
    hub.commit(PAY)
    hub.review()
    job = hub.ci()
    assert job.code == 1 and "agentgate check audit --sign KEY" in job.summary


def dependabots_commit(hub):
    signed = {"committer": {"login": "web-flow"}, "commit": {"verification": {"verified": True}}}
    return {"sha": hub.commit(PAY), "author": {"login": BOT}, **signed}


@pytest.mark.parametrize("rules", [NEEDS_KEY, NEEDS_SUBAGENT])
def test_an_approval_stands_in_on_dependabots_branch_only_while_the_work_is_all_its_own(hub, rules):
    ana = people.Person("ana")
    hub.govern(rules, f"people:\n  {ana.entry}\n")
    hub.api.data["pulls/1/commits"] = [dependabots_commit(hub)]
    ana.approve(hub.dev, "code")
    hub.commit()
    assert hub.ci(pull=hub.pull(author=BOT), env={"GITHUB_ACTOR": BOT}).code == 0

    foreign = hub.commit(PAY)
    hub.review()
    job = hub.ci(pull=hub.pull(author=BOT), env={"GITHUB_ACTOR": BOT})
    assert job.code == 1 and f"does not verify the commit {foreign[:12]}" in job.summary


def test_on_dependabots_branch_nothing_stands_in_for_a_check_that_had_its_secrets(hub):
    hub.govern(NEEDS_KEY)
    hub.api.data["pulls/1/commits"] = [dependabots_commit(hub)]
    hub.review()
    assert hub.ci(pull=hub.pull(author=BOT), env={"GITHUB_ACTOR": "dev-gh"}).statuses == {"code": "failed"}


def test_dependabot_is_excepted_only_while_github_verifies_every_commit_as_its_own(hub):
    hub.govern(checked("false", gate=f"except_authors: ['{BOT}']"))
    first, last = dependabots_commit(hub), dependabots_commit(hub)

    def status(*commits, author=BOT):
        hub.api.data["pulls/1/commits"] = list(commits)
        return hub.ci(pull=hub.pull(author=author)).statuses["code"]

    assert status(first, last) == "open"
    assert status(first, last, author="dev-gh") == "failed"
    assert status(first) == "failed"
    assert status(first, {**last, "committer": {"login": "dev-gh"}}) == "failed"
    assert status(first, {**last, "author": None}) == "failed"
    assert status(first, {**last, "commit": {"verification": {"verified": False}}}) == "failed"
    hub.api.faults["pulls/1/commits"] = BROKEN
    assert status(first, last) == "failed"


def test_json_is_alone_on_standard_output_and_the_run_is_recorded(hub):
    hub.govern(checked("echo noise"))
    hub.commit(PAY)
    payload, workspace = {"pull_request": hub.pull()}, hub.checkout()
    ran = workspace.agentgate("ci", "--json", env=hub.variables(workspace, "pull_request", payload))
    assert [(gate["name"], gate["status"], gate["pull_request"]) for gate in json.loads(ran.out)["gates"]] == [
        ("code", "open", 1)
    ]
    assert "| noise" in ran.err
    assert [(entry["asked"], entry["answer"]) for entry in workspace.record("gate")] == [("ci: code", "open")]
