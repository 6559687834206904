import signal
import sys

import git
import pygit2
import pytest

import agentgate_hooks


@pytest.mark.parametrize("kind", [str, lambda path: path, git.Repo, pygit2.Repository])
def test_takes_paths_and_repository_objects(repo, kind):
    with agentgate_hooks.checking(kind(repo.path), "judge", criteria=["greets"]) as step:
        step.report("pass\n1. met")
    assert (step.result.outcome, step.result.tree_id) == ("pass", repo.sh("git rev-parse HEAD^{tree}"))
    assert agentgate_hooks.fingerprint(kind(repo.path)) == step.tree_id


def test_a_bare_repository_is_refused(repo):
    repo.sh("git clone -q --bare . ../bare")
    for bare in (git.Repo(repo.path.parent / "bare"), pygit2.Repository(repo.path.parent / "bare")):
        with pytest.raises(agentgate_hooks.Problem, match="no working tree"):
            agentgate_hooks.fingerprint(bare)


def test_an_exception_is_recorded_as_unchecked_and_propagates(repo):
    with pytest.raises(KeyError), agentgate_hooks.checking(repo.path, "judge") as step:
        step.report("pass")
        raise KeyError
    assert step.result.outcome == repo.record("verdict")[-1]["answer"] == "unchecked"


@pytest.mark.parametrize(
    ("reports", "outcome"),
    [([], "unchecked"), (["fail", "pass"], "unchecked"), ([None], "unchecked"), ([{"verdict": "fail"}], "fail")],
)
def test_what_is_reported(repo, reports, outcome):
    with agentgate_hooks.checking(repo.path) as step:
        for answer in reports:
            step.report(answer)
    assert step.result.outcome == outcome


def test_run_ends_what_the_command_left_behind(repo):
    with agentgate_hooks.checking(repo.path) as step:
        detached = "perl -MPOSIX -e 'setsid; exec @ARGV' sh -c 'echo $$ > ../pid; exec sleep 60'"
        step.run(["sh", "-c", f"{detached} & until [ -s ../pid ]; do :; done"], exit_code=True)
    assert step.result.outcome == "pass"
    assert repo.attempt('ps -o stat= -p "$(cat ../pid)"').out.strip()[:1] in ("", "Z")


def test_check_runs_the_policys_command(repo):
    repo.write("criteria.md", "1. greets\n")
    repo.policy("checks: {review: {run: echo pass; echo 1. met, criteria: criteria.md}}")
    assert agentgate_hooks.check(repo.path, "review").criteria[0][:3] == (1, "greets", "met")


def test_importing_the_package_loads_nothing(repo):
    script = "import sys; before = set(sys.modules); import agentgate_hooks; print(set(sys.modules) - before)"
    assert repo.run(sys.executable, "-c", script).out.strip() == "{'agentgate_hooks'}"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_that_stops_the_checker_stops_the_harness_too(repo, number):
    script = f"""if True:
        import agentgate_hooks, signal
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with agentgate_hooks.checking() as step:
            step.run(["sh", "-c", "kill -{int(number)} $PPID; sleep 30"], exit_code=True)
    """
    assert repo.run(sys.executable, "-c", script).code == -number
    assert repo.record("verdict")[-1]["answer"] == "unchecked"
