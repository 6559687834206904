"""A hook with nothing to enforce prints at most one line, and says a thing once."""

from tests.cart import BUG


def commits(repo, *paths):
    """Return the lines that each commit prints."""
    return [repo.attempt(f"echo more >> {path}; git commit -qam work").err.splitlines() for path in paths]


def test_a_day_of_commits(repo):
    repo.policy("""
        checks: {tests: {run: "true", verdict: exit-code}}
        gates:
          code: {paths: ["**"], checks: [tests]}
          app: {paths: [src/], approvals: 1}
    """)
    repo.sh("agentgate init --harness claude; git add -A; git commit -qm hooks --no-verify; git checkout -qb work")
    first, second, (gated,), later = commits(repo, "README", "README", "src/app.py", "src/app.py")
    assert gated.startswith("advice: The gate app will stop the merge") and "agentgate approve app" in gated
    assert gated.endswith("(advice only: the command continued)")
    assert first == second == later == []
    repo.sh("git checkout -q main")
    ((on_base,),) = commits(repo, "src/app.py")
    assert on_base.startswith("advice: The gate app will stop the push")


def test_setting_up_brings_no_warning_unless_it_is_on_another_branch(cart):
    cart.with_unittest().publish(None)
    cart.agentgate("init", "--harness", "claude")
    assert "has no policy yet" in cart.attempt("git add -A; git commit -qm 'Set up'").out
    ran = cart.attempt("git checkout -qB main; git commit -q --amend --no-edit; git push -q origin main")
    assert (ran.code, "tests passed" in ran.out, "advice" in ran.out) == (0, True, False)


def test_a_rewritten_coverage_file_is_not_mentioned(cart):
    cart.files({".coverage": "old\n"}).publish("echo new > .coverage")
    ran = cart.agentgate("check", "tests")
    assert (ran.code, "advice" in ran.text) == (0, False)


def test_a_refused_push_names_the_tests_that_failed(cart):
    cart.publish(hooks=True).sh(f"{BUG}; git commit -qam bug")
    assert "test_sum" in cart.attempt("git push -q origin HEAD:main").out.partition("is refused")[2]
