import pytest

from tests import people
from tests.ci.github.api import BASIC
from tests.ci.github.hub import PAY, PAYMENTS, checked
from tests.project import Project

MANY = """
branch=$(git symbolic-ref HEAD)
for n in $(seq {0}); do
  printf 'commit %s\\ncommitter D <d@example.com> 1700000000 +0000\\ndata 1\\nx\\n' $branch
  [ $n != 1 ] || echo "from $(git rev-parse HEAD)"
done | git fast-import --quiet
"""


def signer(hub, rules=PAYMENTS):
    ana = people.Person("ana")
    hub.govern(rules, f"people:\n  {ana.entry}\n")
    return ana


def test_a_depth_one_test_merge_gives_the_id_that_verify_gives_and_takes_signed_approvals(hub):
    ana = signer(hub)
    hub.commit(PAY)
    hub.on_main("echo more >> README")
    job = hub.ci()
    assert job.gates[0]["id"] == people.gates(hub.dev)["payments"]["id"]
    assert "Or ask ana to run <code>agentgate approve payments</code> on this branch" in job.summary

    ana.approve(hub.dev, "payments")
    hub.commit()
    assert hub.ci().code == 0

    hub.commit(PAY)
    job = hub.ci()
    assert job.statuses == {"payments": "stale"} and "Files concerned: <code>pay/tax.py</code>" in job.summary


def test_only_as_much_history_is_fetched_as_the_change_needs(hub):
    hub.dev.sh(MANY.format(1300))
    hub.govern(PAYMENTS)
    hub.commit(PAY)
    hub.on_main(f"{MANY.format(100)}mkdir -p pay; echo theirs > pay/other.py")
    job = hub.ci()
    assert job.gates[0]["id"] == people.gates(hub.dev)["payments"]["id"]
    assert job.workspace.sh("git rev-parse --is-shallow-repository") == "true"


def test_a_denied_file_deep_in_a_long_branch_is_found(hub):
    hub.govern("gates: {keys: {paths: ['*.pem'], deny: true}}")
    hub.commit("echo secret > a.pem")
    hub.commit("rm a.pem")
    hub.dev.sh(MANY.format(100))
    hub.on_main("echo more >> README")
    hub.dev.sh("git merge -q main")
    job = hub.ci()
    assert job.statuses == {"keys": "denied"} and "git rebase -i" in job.summary


def test_an_approval_signed_far_down_the_base_is_still_judged_on_its_whole_history(hub):
    ana = signer(hub)
    hub.commit(PAY)
    ana.approve(hub.dev, "payments")
    hub.commit()
    hub.on_main(MANY.format(100))
    hub.dev.sh("git rebase -q main")
    assert hub.ci().code == 0


def test_the_policy_is_the_one_at_the_bases_tip_not_the_one_the_event_saw(hub):
    hub.govern("gates: {}")
    hub.commit(PAY)
    pull = hub.pull()
    hub.on_main(f"echo 'people: {{ana: {{github: ana-gh}}}}\n{PAYMENTS}' > .agentgate/policy.yaml")
    assert hub.ci(pull=pull).statuses == {"payments": "missing"}


def test_a_rerun_follows_a_change_of_base(hub):
    hub.govern(PAYMENTS)
    hub.commit(PAY)
    hub.dev.sh("git push -q origin HEAD:refs/heads/lax")
    pull = hub.pull()
    old = {**pull, "base": {**pull["base"], "ref": "lax"}}
    assert hub.ci(pull=old).code == 0
    assert hub.ci(pull=old, env={"GITHUB_RUN_ATTEMPT": "2"}).statuses == {"payments": "missing"}


def test_the_base_can_be_named(hub):
    hub.govern(PAYMENTS)
    paid = hub.commit(PAY)
    hub.dev.sh("git push -q origin HEAD:refs/heads/release")
    hub.commit("echo more >> README")
    assert [hub.ci("--base", base).code for base in ("origin/main", "release", paid)] == [1, 0, 0]
    job = hub.ci("--base", "nowhere")
    assert job.code == 1 and "The base nowhere could not be fetched" in job.summary


@pytest.mark.parametrize("persisted", [False, True])
def test_a_private_repository_is_fetched_with_the_token_which_is_never_stored(hub, persisted):
    hub.govern(PAYMENTS)
    hub.commit(PAY)
    hub.review()
    pull, workspace = hub.pull(), hub.checkout()
    workspace.sh(f"git remote set-url origin {hub.api.url}/origin.git")
    if persisted:
        workspace.sh(f"git config http.{hub.api.url}/.extraheader 'AUTHORIZATION: basic {BASIC}'")
    settings = workspace.read(".git/config")
    assert hub.ci(pull=pull, workspace=workspace).code == 0
    assert workspace.read(".git/config") == settings


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_private_sparse_checkout_gets_its_missing_files_with_the_token(hub, omitted):
    hub.govern(checked("grep -q 2 src/app.py", gate="approvals: 1"))
    hub.commit(f"{PAY}; echo 'limit = 2' > src/app.py")
    hub.review()
    hub.on_main("echo more >> README; git mv .gitignore src")
    pull, workspace = hub.pull(), Project(hub.folder / "sparse" / "workspace")
    workspace.sh(f"""
        git -C {hub.origin} config uploadpack.allowFilter true
        signed_in() {{ git -c 'http.extraheader=AUTHORIZATION: basic {BASIC}' "$@"; }}
        git init -q --template=; git remote add origin {hub.api.url}/origin.git; git sparse-checkout set src
        signed_in fetch -q --depth=1 --filter={omitted} origin refs/pull/1/merge; signed_in checkout -q FETCH_HEAD
    """)
    assert workspace.attempt("git show HEAD:.agentgate/policy.yaml").code != 0
    job = hub.ci(pull=pull, workspace=workspace)
    assert job.statuses == {"code": "open"} and "could not" not in job.log, job.log


def test_in_a_container_the_workspace_is_trusted_though_another_user_owns_it(hub):
    hub.govern(checked("git status"))
    hub.commit(PAY)
    pull, workspace = hub.pull(), hub.checkout()
    workspace.sh(f"git remote set-url origin {hub.api.url}/origin.git")
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GITHUB_WORKSPACE": str(workspace.path / "src")}
    assert "dubious ownership" in hub.ci(pull=pull, workspace=workspace, env=foreign).log
    foreign["GITHUB_WORKSPACE"] = str(workspace.path.parent)
    assert hub.ci(pull=pull, workspace=workspace, env=foreign).statuses == {"code": "open"}


def test_history_that_cannot_be_fetched_is_a_failure_unless_the_checkout_brought_it(hub):
    hub.govern(checked("true"))
    hub.commit(PAY)
    pull, shallow, whole = hub.pull(), hub.checkout(), hub.checkout()
    whole.sh("git fetch -q --unshallow origin main refs/pull/1/merge")
    hub.origin.rename(hub.folder / "gone")
    job = hub.ci(pull=pull, workspace=shallow)
    assert job.code == 1 and "fetch-depth: 0" in job.summary
    job = hub.ci(pull=pull, workspace=whole)
    assert job.code == 0 and "taken as checked out" in job.summary


def test_a_first_policy_is_used_and_called_unverified(hub):
    hub.dev.sh("git checkout -qb work")
    hub.dev.policy(checked("true"))
    job = hub.ci()
    assert job.code == 0 and "1 gate open, unverified" in job.summary and "warning" in job.commands


def test_a_broken_policy_on_the_base_is_wrong_usage(hub):
    hub.govern("gatse: {}")
    hub.commit(PAY)
    job = hub.ci()
    assert job.code == 2 and "gatse" in job.summary
    assert hub.api.sent("POST")[0].body["conclusion"] == "failure"


@pytest.mark.parametrize(
    ("name", "payload", "said"),
    [
        ("schedule", {}, "brings no change"),
        ("", {}, "not a GitHub Actions job"),
        ("pull_request", {}, "cannot be read"),
        ("push", {"ref": "refs/heads/main", "before": "", "after": "--upload-pack=x"}, "not a commit id"),
    ],
)
def test_an_event_that_cannot_be_judged_is_wrong_usage(hub, name, payload, said):
    job = hub.run(name, payload, hub.dev)
    assert job.code == 2 and said in job.log


def test_without_a_record_nothing_passes(hub):
    hub.govern(PAYMENTS)
    hub.commit("echo more >> README")
    assert hub.ci(env={"AGENTGATE_STATE_DIR": "/dev/null/state"}).code != 0
    workspace = hub.checkout()
    workspace.write(".git/agentgate/record", "a file is in the way")
    assert hub.ci(workspace=workspace).code == 3
