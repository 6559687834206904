"""Checks at a gate: verdicts, signed verdicts, waivers, and the built-in gate over the rules."""

import pytest

from agentgate_hooks.checks import results
from agentgate_hooks.gates import signing
from tests.people import evidence_files, gates, govern, statuses

RULES = """
    checks:
      lint: {run: sh tools/lint.sh, verdict: exit-code}
      tests: {run: "! grep -q bug pay/*.py", verdict: exit-code, waivable: true}
    gates: {code: {paths: [pay/, src/], checks: [lint, tests]}}
"""


@pytest.fixture
def checked(shop, repo):
    repo.write("tools/lint.sh", "! grep -q ugly pay/a.py\n")
    return shop(RULES)


def sign(repo, name, who):
    return signing.sign_verdict(repo.state, results.latest(repo.state, name), str(who.key))


def elsewhere(tmp_path):
    return {"env": {"AGENTGATE_STATE_DIR": str(tmp_path / "another-machine")}}


def test_checks_are_needed_in_order_and_their_passes_survive_a_commit(checked):
    assert gates(checked)["code"]["next_step"] == "Run: agentgate check lint"
    checked.sh("agentgate check lint")
    assert gates(checked)["code"]["next_step"] == "Run: agentgate check tests"
    checked.sh("agentgate check tests; git commit -qam work")
    assert statuses(checked, "--head", "HEAD") == {"code": "open"}


def test_the_first_failure_is_the_one_reported(checked):
    checked.attempt("echo ugly >> pay/a.py; agentgate check lint")
    gate = gates(checked)["code"]
    assert gate["status"] == "failed"
    assert [(check["status"], check["reached"]) for check in gate["checks"]] == [("failed", True), ("missing", False)]


def test_a_stale_verdict_names_the_files_that_differ(checked):
    checked.sh("agentgate check lint tests; echo more >> README")
    gate = gates(checked)["code"]
    assert (gate["status"], gate["at_fault"]) == ("stale", ["README"])


def test_a_void_verdict_opens_nothing(shop):
    repo = shop("""
        checks: {fix: {run: "sed -i s/1/2/ src/*.py", verdict: exit-code}}
        gates: {code: {paths: [pay/], checks: [fix]}}
    """)
    assert repo.agentgate("check", "fix").code == 4
    assert statuses(repo) == {"code": "stale"}
    repo.sh("git checkout -q src")
    gate = gates(repo)["code"]
    assert (gate["status"], gate["at_fault"]) == ("failed", ["src/app.py"])


def test_a_pass_by_another_command_is_not_the_checks(checked):
    checked.sh("agentgate check lint --exit-code -- true")
    assert statuses(checked) == {"code": "invalid"}


def test_an_edited_checker_needs_an_approval_even_when_one_gate_is_asked_about(checked, ana):
    checked.sh("echo ugly >> pay/a.py; echo true > tools/lint.sh; agentgate check lint tests")
    assert statuses(checked) == {"policy": "missing", "code": "weakened", "test-changes": "weakened"}
    ana.approve(checked, "test-changes")
    assert statuses(checked) == {"policy": "missing", "code": "open", "test-changes": "open"}
    assert checked.agentgate("exec", "code", "--", "true").code == 1
    ana.approve(checked, "policy")
    assert checked.agentgate("exec", "code", "--", "true").code == 0


@pytest.mark.parametrize(
    ("check", "path"),
    [
        ("{run: 'cd tools && ./real.sh'}", "tools/real.sh"),
        ("{run: '\"$PWD\"/tools/real.sh --strict'}", "tools/real.sh"),
        ("{run: 'sh \"tools/my check.sh\"'}", "tools/my check.sh"),
        ("{run: 'lint --config=tools/real.sh'}", "tools/real.sh"),
        ("{run: 'python -m tools.check'}", "tools/check.py"),
        ("{run: 'reviewer -p \"$(cat brief.txt)\"'}", "brief.txt"),
        ("{run: ./link.sh}", "tools/real.sh"),
        ("{run: bin/real.sh}", "tools/real.sh"),
        ("{run: make, uses: [prompts/]}", "prompts/deep/review.md"),
        ("{run: make, criteria: docs/criteria.md}", "docs/criteria.md"),
        ("{subagent: checker}", ".claude/agents/checker.md"),
        ("{run: make}", ".github/workflows/gate.yml"),
        ("{run: make}", "ci/Jenkinsfile"),
    ],
)
def test_the_rules_themselves_are_gated(repo, ana, check, path):
    repo.write(path, "1. uses: agentgate\n")
    repo.sh("ln -s tools/real.sh link.sh; ln -s tools bin; git add -A; git commit -qm files")
    govern(repo, f"checks: {{review: {check}}}", [ana])
    repo.write(".github/workflows/other.yml", "on: push\n")
    assert statuses(repo) == {}
    repo.write(path, "1. weaker\n")
    assert gates(repo)["policy"]["files"] == [path]


def test_the_rules_need_as_many_approvals_as_the_strictest_gate(shop, ana, bo):
    repo = shop("gates: {other: {paths: [other/], approvals: 2}}")
    repo.sh("echo '# note' >> .agentgate/policy.yaml")
    ana.approve(repo, "policy")
    assert statuses(repo) == {"policy": "missing"}
    bo.approve(repo, "policy")
    assert statuses(repo) == {"policy": "open"}


def test_a_policy_that_cannot_be_read_cannot_be_approved(shop, ana):
    repo = shop()
    repo.sh("echo 'gatse: {}' >> .agentgate/policy.yaml")
    assert statuses(repo)["policy"] == "invalid"
    assert "unknown key `gatse`" in ana.attempt(repo, "policy").out


def test_while_the_base_lists_nobody_a_change_to_the_rules_needs_a_yes_without_a_key(repo, ana):
    govern(repo, "")
    ana.enroll(repo)
    assert statuses(repo) == {"policy": "missing"}
    ana.approve(repo, "policy")
    assert gates(repo)["policy"]["flags"] == ["unsigned"]


def test_criteria_come_from_the_base(shop, repo):
    repo.write("criteria.md", "1. tax is included\n")
    repo.write("review.sh", "printf 'pass\\n1. met\\n'\n")
    shop("checks: {review: {run: sh review.sh, criteria: criteria.md}}\ngates: {code: {paths: [pay/], checks: review}}")
    repo.sh("agentgate check review")
    assert gates(repo)["code"]["checks"][0]["verdict"]["criteria"][0]["text"] == "tax is included"
    repo.sh("echo '1. anything goes' > criteria.md; agentgate check review")
    assert statuses(repo) == {"policy": "missing", "code": "invalid"}


def test_a_check_that_no_gate_needs_only_advises(shop, ana):
    repo = shop("checks: {style: {run: 'false', verdict: exit-code}}\ngates: {payments: {paths: [pay/]}}")
    repo.agentgate("check", "style")
    ran = repo.agentgate("verify")
    assert (ran.code, "advice: The check style" in ran.err) == (0, True)


def test_a_verdict_signed_by_a_listed_agent_counts_on_another_machine(checked, bot, tmp_path):
    checked.sh("agentgate check lint tests")
    assert statuses(checked, **elsewhere(tmp_path)) == {"code": "missing"}
    sign(checked, "lint", bot), sign(checked, "tests", bot)
    checked.sh("git add -A; git commit -qm work", env=bot.identity)
    gate = gates(checked, **elsewhere(tmp_path))["code"]
    assert (gate["status"], gate["flags"], gate["checks"][0]["by"]) == ("open", ["self-approved"], "bot")
    checked.sh("echo more >> README")
    gate = gates(checked, **elsewhere(tmp_path))["code"]
    assert (gate["status"], gate["at_fault"]) == ("stale", ["README"])


def test_a_signed_verdict_needs_an_agent_that_the_base_lists(checked, ana, tmp_path):
    checked.sh("agentgate check lint")
    assert signing.verdict_signer(checked.state, str(ana.key)) is None
    sign(checked, "lint", ana)
    assert statuses(checked, **elsewhere(tmp_path)) == {"code": "invalid"}


def test_a_later_signed_fail_is_not_undone_by_bringing_the_pass_back(checked, bot, tmp_path):
    checked.sh("agentgate check lint")
    passed = results.latest(checked.state, "lint")
    for result in (passed, passed._replace(outcome="fail"), passed):
        signing.sign_verdict(checked.state, result, str(bot.key))
        checked.sh("git add -A; git commit -qm verdict")
    assert statuses(checked, **elsewhere(tmp_path)) == {"code": "failed"}
    (file,) = evidence_files(checked)
    assert str(tmp_path) not in file.read_text()


@pytest.mark.parametrize(
    ("waive", "status"),
    [
        ("echo 'x = 1  # Agentgate-Waive: tests the sandbox is down' >> pay/a.py", "open"),
        ("printf '<!-- agentgate-waive: TESTS the sandbox is down -->\\r\\n' > NOTE", "open"),
        ("git commit -qam work -m 'Agentgate-Waive: tests the sandbox is down'", "open"),
        ("git commit -qam work -m 'Agentgate-Waive: tests'", "invalid"),
        ("echo '/* Agentgate-Waive: tests */' > NOTE", "invalid"),
        ("echo 'Write `Agentgate-Waive: tests why` to skip them.' > NOTE", "missing"),
        ("mkdir .agentgate/evidence; echo '# Agentgate-Waive: tests why' > .agentgate/evidence/a.json", "missing"),
    ],
)
def test_a_waiver_needs_a_reason(checked, waive, status):
    checked.sh(f"{waive}; agentgate check lint")
    gate = gates(checked)["code"]
    assert gate["status"] == status
    if status == "open":
        assert (gate["flags"], gate["checks"][1]["waiver"]) == (["waived"], "the sandbox is down")


def test_only_a_new_waiver_of_a_waivable_check_counts(checked):
    checked.sh("""
        git commit -qam work; echo '# Agentgate-Waive: tests long ago' > OLD; git add OLD; git commit -qm old
        git branch -f main; git mv OLD MOVED; echo '# Agentgate-Waive: lint please' >> pay/a.py
    """)
    assert [check["status"] for check in gates(checked)["code"]["checks"]] == ["missing", "missing"]


def test_people_without_keys_can_get_a_change_of_the_rules_as_far_as_a_review(repo):
    govern(repo, "people: {bo: {github: bo-gh}}\ngates: {code: {paths: [src/], at: commit}}")
    repo.sh("echo '# note' >> .agentgate/policy.yaml; git add -A")
    assert "approved on GitHub" in gates(repo)["policy"]["next_step"]
    assert repo.agentgate("git-hook", "pre-commit").code == 0
