"""One job runs the checks, and another judges with its results."""

import re
from urllib.parse import unquote

import pytest

from agentgate_hooks.install import workflow
from tests.ci.github.hub import PAY, checked
from tests.ci.github.test_earlier_tests import RIG, UNITTEST, WEAKENED, with_tests


def both(hub, **options):
    checks = hub.ci("--run-checks", "only", **options)
    assert checks.code == 0 and not checks.summary
    return checks, hub.ci("--run-checks", "elsewhere", "--verdicts", checks.outputs["verdicts"], **options)


def finish(hub, judge, job_name="agentgate"):
    """Have GitHub list a run in which this job ended."""
    title, message = map(unquote, re.search(r"^::notice title=(.*?)::(.*)", judge.log, re.M).groups())
    run = {"id": 1, "path": workflow.PATH, "event": "pull_request"}
    job = {"name": job_name, "status": "completed", "check_run_url": f"{hub.api.url}/check-runs/9"}
    hub.api.data.update({"actions/runs/50": run, "actions/runs": {"workflow_runs": [run]}})
    hub.api.data["actions/runs/1/jobs"] = {"jobs": [job]}
    hub.api.data["check-runs/9/annotations"] = [{"title": title, "message": message}]


def test_results_come_before_the_review_which_repeats_no_test(hub, tmp_path):
    with_tests(hub, f"echo >> {tmp_path}/ran; {UNITTEST}")
    hub.commit(RIG)
    checks, judge = both(hub)
    assert checks.outputs["ok"] == "true" and judge.statuses == WEAKENED and "AssertionError" in judge.summary
    finish(hub, judge)
    hub.review()
    assert both(hub, event="pull_request_review")[1].code == 0
    assert (tmp_path / "ran").read_text() == "\n\n"  # the change's tests, and the earlier ones


@pytest.mark.parametrize("doubt", ["the checks' own job", "another pull request", "another command"])
def test_a_pass_is_not_reused_in_doubt(hub, tmp_path, doubt):
    hub.govern(checked(f"touch {tmp_path}/ran"))
    hub.commit(PAY)
    finish(hub, both(hub)[1], "agentgate checks" if doubt == "the checks' own job" else "agentgate")
    (tmp_path / "ran").unlink()
    if doubt == "another command":
        hub.on_main("sed -i 's/touch/true; touch/' .agentgate/policy.yaml")
    hub.ci("--run-checks", "only", pull=hub.pull(2 if doubt == "another pull request" else 1))
    assert (tmp_path / "ran").exists()


def test_a_failure_shows_in_both_jobs_and_is_not_kept(hub):
    hub.govern(checked("false"))
    hub.commit(PAY)
    checks, judge = both(hub)
    assert (checks.outputs["ok"], judge.statuses) == ("false", {"code": "failed"}) and "notice" not in judge.commands


def test_without_a_verdict_for_this_commit_nothing_passes_and_no_approval_stands_in(hub):
    hub.govern(checked("true"))
    hub.commit(PAY)
    outdated = hub.ci("--run-checks", "only").outputs["verdicts"]
    hub.commit(PAY)
    hub.review()
    for verdicts, said in (("", "gave no verdict"), (outdated, "gave no verdict"), (outdated[:40], "cannot be read")):
        job = hub.ci("--run-checks", "elsewhere", "--verdicts", verdicts, pull=hub.pull(fork=True))
        assert job.code == 1 and said in job.summary
