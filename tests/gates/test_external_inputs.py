"""The evaluation as CI uses it: nothing of this machine counts, and the caller supplies reviews and results."""

import time

from agentgate_hooks import record
from agentgate_hooks.checks import results
from agentgate_hooks.gates import collect, evaluate
from agentgate_hooks.gates.values import ExternalInputs, Review, Scope

RULES = """
    mode: unattended
    checks: {tests: {run: "true", verdict: exit-code}}
    gates: {payments: {paths: [pay/], approvals: 1, checks: [tests], except_authors: ["dependabot[bot]"]}}
"""


def in_ci(repo, **more):
    facts = collect.gather(repo.git, repo.state, Scope(head="work", base="main", ci=True, **more))
    return facts, lambda **supplied: evaluate.judge(facts, ExternalInputs(**supplied), time.time()).gates[0]


def review(facts, login="ANA-gh", **more):
    return Review(login, "payments", facts.target("payments").id, record.timestamp())._replace(**more)


def test_local_verdicts_and_automatic_approvals_do_not_count(shop):
    repo = shop(RULES)
    repo.sh("git commit -qam work; agentgate consent; agentgate check tests; agentgate verify")
    facts, judge = in_ci(repo)
    assert (judge().checks[0].finding.status, judge().approval.status) == ("missing", "missing")
    passed = results.latest(repo.state, "tests")
    assert judge(results=[passed], reviews=[review(facts)]).status == "open"
    assert judge(results=[passed._replace(tree_id="0" * 40)], reviews=[review(facts)]).status == "missing"
    assert judge(results=[passed._replace(outcome="void")], reviews=[review(facts)]).status == "failed"
    assert in_ci(repo, criteria={"tests": ["as planned"]})[1](results=[passed]).status == "invalid"


def test_reviews_are_approvals_of_listed_people_for_one_id(shop, ana):
    repo = shop("gates: {payments: {paths: [pay/], approvals: 2}}")
    ana.approve(repo, "payments")
    repo.sh("git add -A; git commit -qm work")
    facts, judge = in_ci(repo)
    assert judge(reviews=[review(facts, "bo-gh")]).status == "open"
    for unfit in (
        review(facts),
        review(facts, "stranger"),
        review(facts, "bot-gh"),
        review(facts, "bo-gh", id="0" * 64),
        review(facts, "bo-gh", gate="other"),
        review(facts, "bo-gh", time="2020-01-01T00:00:00Z"),
    ):
        assert [yes.by for yes in judge(reviews=[unfit]).approvals] == ["ana"], unfit
    assert judge(reviews=[review(facts, "bo-gh", answer="changes", note="add a test")]).status == "rejected"


def test_an_approval_stands_in_only_for_a_check_that_could_not_run(shop):
    repo = shop(RULES)
    repo.sh("git commit -qam work; agentgate check tests")
    facts, judge = in_ci(repo)
    gate = judge(reviews=[review(facts)], cannot_run=["tests"])
    assert (gate.status, gate.flags, gate.checks[0].by) == ("open", ("stood-in",), "ana")
    assert judge(cannot_run=["tests"]).status == "missing"
    failed = results.latest(repo.state, "tests")._replace(outcome="fail")
    assert judge(reviews=[review(facts)], cannot_run=["tests"], results=[failed]).status == "failed"


def test_an_excepted_author_passes_unless_someone_said_no(shop):
    repo = shop(RULES)
    repo.sh("git commit -qam work")
    facts, judge = in_ci(repo)
    assert (judge(author="dependabot[bot]").status, judge(author="eve").status) == ("open", "missing")
    assert judge(author="dependabot[bot]", reviews=[review(facts, answer="changes")]).status == "rejected"
