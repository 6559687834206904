"""GitLab CI, and any system that names the base."""

import re
from xml.etree import ElementTree

import pytest

from agentgate_hooks.ci.credentials import Token
from tests import people
from tests.ci.github.hub import PAY, PAYMENTS, approve_unsigned, checked
from tests.project import CHECKOUT
from tests.tools import tool

JOB_TOKEN = "glcbt-made-up-for-these-tests"


def gitlab(hub, ref, prepare="", **variables):
    """Run a job in a shallow clone of a private project. Return how it ended, and its workspace."""
    workspace = hub.checkout(ref)
    workspace.sh(f"{prepare}\ngit remote set-url origin {hub.api.url}/origin.git")
    hub.api.basic = Token(JOB_TOKEN, "gitlab-ci-token").basic
    env = {
        "GITLAB_CI": "true",
        "CI_SERVER_URL": hub.api.url,
        "CI_JOB_TOKEN": JOB_TOKEN,
        "CI_PROJECT_ID": "7",
        "CI_PROJECT_DIR": str(workspace.path),
        "CI_DEFAULT_BRANCH": "main",
        "CI_COMMIT_SHA": workspace.sh("git rev-parse HEAD"),
    }
    return workspace.agentgate("ci", env={**env, **variables}), workspace


def merge_request(hub, kind="detached", **variables):
    head = hub.pull()["head"]["sha"]
    given = {
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_MERGE_REQUEST_IID": "1",
        "CI_MERGE_REQUEST_PROJECT_ID": "7",
        "CI_MERGE_REQUEST_EVENT_TYPE": kind,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "" if kind == "detached" else head,
    }
    return gitlab(hub, "refs/pull/1/head" if kind == "detached" else "refs/pull/1/merge", **{**given, **variables})


def junit(workspace, name="agentgate-junit.xml"):
    suite = ElementTree.fromstring(workspace.read(name))
    cases = {case.get("name"): case[0].tag for case in suite}
    assert [int(suite.get(count)) for count in ("tests", "failures")] == [
        len(cases),
        [*cases.values()].count("failure"),
    ]
    return cases


def test_a_merge_request_is_red_until_it_has_a_signed_approval(hub):
    ana = people.Person("ana")
    hub.govern(PAYMENTS, f"people:\n  {ana.entry}\n")
    hub.commit(PAY)
    ran, workspace = merge_request(hub)
    assert ran.code == 1 and junit(workspace) == {"payments": "failure"}
    assert "Ask ana to run `agentgate approve payments`" in ran.out and "GitHub" not in ran.out
    assert "1 of 1 gate shut" in workspace.read("agentgate-summary.md")

    ana.approve(hub.dev, "payments")
    hub.commit()
    hub.on_main("echo more >> README")
    ran, workspace = merge_request(hub, "merged_result")
    assert ran.code == 0 and junit(workspace) == {"payments": "system-out"}


@pytest.mark.parametrize(("kind", "code"), [("detached", 0), ("merged_result", 0), ("merge_train", 1)])
def test_checks_run_on_the_head_and_in_a_train_on_what_will_land(hub, kind, code):
    hub.govern(checked("test -e pay && test ! -e clash"))
    hub.commit(PAY)
    hub.on_main("touch clash")
    ran, workspace = merge_request(hub, kind)
    assert ran.code == code and "(run here)" in workspace.read("agentgate-summary.md"), ran.text


def test_a_check_does_not_get_the_job_token(hub):
    hub.govern(checked("env"))
    hub.commit(PAY)
    ran, _ = merge_request(hub, CI_REPOSITORY_URL=f"https://gitlab-ci-token:{JOB_TOKEN}@gitlab.example.com/shop.git")
    assert ran.code == 0 and "| CI_PROJECT_ID=7" in ran.out
    assert JOB_TOKEN not in ran.text and hub.api.basic not in ran.text


def test_a_pipeline_in_a_fork_never_passes(hub):
    hub.govern("gates: {}")
    hub.commit(PAY)
    ran, workspace = merge_request(hub, CI_PROJECT_ID="8")
    assert ran.code == 1 and junit(workspace) == {"evaluation": "error"}


def test_a_base_left_in_a_runners_clone_is_not_used_when_the_fetch_fails(hub):
    hub.govern("gates: {}")
    hub.commit(PAY)
    ran, _ = merge_request(hub, prepare="git fetch -q --unshallow origin main refs/pull/1/head", CI_JOB_TOKEN="expired")
    assert ran.code == 1 and "The base main could not be fetched" in ran.out


def test_the_documented_job_agrees_with_gitlabs_schema(folder):
    folder.write("job.yml", re.search(r"```yaml\n(.+?)```", (CHECKOUT / "docs/ci.md").read_text(), re.S)[1])
    ran = folder.run(tool("check-jsonschema"), "--builtin-schema", "vendor.gitlab-ci", "job.yml")
    assert ran.code == 0, ran.text


def test_a_push_to_the_base_is_judged_by_the_policy_from_before_it(hub):
    hub.govern(PAYMENTS)
    before = hub.dev.sh("git rev-parse main")
    hub.commit(f"{PAY}; echo 'gates: {{}}' > .agentgate/policy.yaml")
    hub.dev.sh("git push -q origin work")
    shut = {"policy": "failure", "payments": "failure"}
    assert junit(gitlab(hub, "work", CI_COMMIT_BRANCH="work", CI_PIPELINE_SOURCE="push")[1]) == shut
    hub.dev.sh("git push -q origin work:main")
    on_main = {"CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": before}
    assert junit(gitlab(hub, "main", CI_PIPELINE_SOURCE="push", **on_main)[1]) == shut
    assert gitlab(hub, "main", CI_PIPELINE_SOURCE="schedule", **on_main)[0].code == 2


def test_the_pipeline_file_is_a_rule(hub):
    hub.dev.write(".gitlab-ci.yml", "gates: {script: [exec agentgate ci]}\n")
    hub.govern("gates: {}")
    hub.commit("echo 'gates: {script: [ls]}' > .gitlab-ci.yml")
    assert junit(merge_request(hub)[1]) == {"policy": "failure"}


def test_any_system_can_name_the_base_and_the_reports(hub):
    hub.govern(checked("echo '##vso[task.complete]'; echo '##teamcity[buildStatus]'; test ! -e pay"))
    hub.commit("echo more >> README")
    hub.pull()
    workspace = hub.checkout()
    ran = workspace.agentgate("ci")
    assert ran.code == 2 and "--base BRANCH" in ran.out and workspace.sh("git status --porcelain") == ""
    ran = workspace.agentgate("ci", "--base", "main")
    assert ran.code == 0 and junit(workspace) == {"code": "system-out"}
    assert "task.complete" in ran.out and "##vso[" not in ran.out and "##teamcity[" not in ran.out

    hub.dev.write("pay/a\x01<b>&[[ATTACHMENT|x]]", "x")
    hub.commit("ln -s README gates.md")
    hub.pull()
    workspace = hub.checkout()
    assert (
        workspace.agentgate("ci", "--base", "origin/main", "--junit", "out/g.xml", "--markdown", "gates.md").code == 1
    )
    assert junit(workspace, "out/g.xml") == {"code": "failure"} and "[[" not in workspace.read("out/g.xml")
    assert "1 of 1 gate shut" in workspace.read("gates.md") and workspace.read("README") == "hello\nmore\n"


def test_a_base_that_is_missing_is_no_pass_and_a_local_one_serves_without_a_remote(repo):
    repo.policy(checked("true"))
    repo.sh(f"git checkout -qb work; {PAY}; git add -A; git commit -qm work")
    assert repo.agentgate("ci", "--base", "nowhere").code == 1 and junit(repo) == {"evaluation": "error"}
    assert repo.agentgate("ci", "--base", "main").code == 0 and junit(repo) == {"code": "system-out"}


def test_an_unsigned_answer_counts_from_a_branch_of_the_project_but_not_from_a_fork(hub):
    hub.govern(PAYMENTS, people="")
    hub.commit(PAY)
    approve_unsigned(hub, "payments")
    ran, _ = merge_request(hub, CI_MERGE_REQUEST_SOURCE_PROJECT_ID="8")
    assert ran.code == 1 and "pushes the branch with its file to this project" in ran.out
    ran, _ = merge_request(hub, CI_MERGE_REQUEST_SOURCE_PROJECT_ID="7")
    assert ran.code == 0 and "proves little" in ran.out


def test_elsewhere_an_unsigned_answer_counts_only_if_the_job_says_so(hub):
    hub.govern(PAYMENTS, people="")
    hub.commit(PAY)
    approve_unsigned(hub, "payments")
    ran = hub.dev.agentgate("ci", "--base", "main")
    assert ran.code == 1 and "--accept-unsigned" in ran.out
    assert hub.dev.agentgate("ci", "--base", "main", "--accept-unsigned").code == 0
