import pytest

from tests.answering import answer
from tests.ci.github.api import BROKEN, REFUSED
from tests.ci.github.hub import PAY, ago
from tests.people import Person

TEAM = "/orgs/acme/teams/security"
SECURITY = 'gates: {pay: {paths: [pay/], approvals: 1, from: "@acme/security"}}\n'
SURVIVES = "gates: {pay: {paths: [pay/], approvals: 1, survives: clean-rebase}}\n"


def join(api, login, state="active"):
    api.data[TEAM] = {"slug": "security"}
    api.data[f"{TEAM}/memberships/{login}"] = {"state": state, "role": "member"}


def test_only_an_active_members_review_counts(hub):
    hub.govern(SECURITY, people="")
    hub.commit(PAY)
    join(hub.api, "invited", "pending")
    hub.review("invited")
    hub.review("outsider", "CHANGES_REQUESTED")
    job = hub.ci()
    assert job.statuses == {"pay": "missing"} and "acme/security" in job.summary and "Members" not in job.summary
    join(hub.api, "sam")
    hub.review("sam")
    assert hub.ci().code == 0


@pytest.mark.parametrize(("fault", "said"), [(None, "Members: read"), (REFUSED, "Members: read"), (BROKEN, "500")])
def test_a_membership_that_cannot_be_read_counts_for_nothing(hub, fault, said):
    hub.govern(SECURITY)
    hub.commit(PAY)
    hub.review("ana-gh")
    hub.api.faults[f"{TEAM}/memberships/ana-gh"] = fault
    job = hub.ci()
    assert job.code == 1 and said in job.summary


def test_a_members_signed_yes_counts_in_ci_alone(hub):
    ana = Person("ana")
    hub.govern(SECURITY, people=f"people:\n  {ana.entry}\n")
    hub.commit(PAY)
    answer(hub.dev, ana, "pay")
    assert "only where GitHub confirms" in hub.dev.agentgate("verify").text
    join(hub.api, "ana-gh")
    assert hub.ci().code == 0


def test_someone_listed_without_a_login_cannot_count_twice(hub):
    ana = Person("ana")
    rules = 'gates: {pay: {paths: [pay/], approvals: 2, from: [ana, "@acme/security"]}}'
    hub.govern(rules, people=f'people: {{ana: {{keys: ["{ana.public}"]}}}}\n')
    hub.commit(PAY)
    answer(hub.dev, ana, "pay")
    join(hub.api, "ana")
    hub.review("ana")
    job = hub.ci()
    assert job.code == 1 and "may be one of the reviewers" in job.summary


def test_an_unlisted_code_owner_needs_write_access(hub):
    hub.dev.write("CODEOWNERS", "/pay/ @olga\n")
    hub.govern("gates: {owned: {paths: ['**'], approvals: 1, from: codeowners}}", people="")
    hub.commit(PAY)
    for login, access in (("olga", "read"), ("writer", "write")):
        hub.api.data[f"collaborators/{login}/permission"] = {"permission": access}
        hub.review(login)
    assert hub.ci().statuses == {"owned": "missing"}
    hub.api.data["collaborators/olga/permission"] = {"permission": "write"}
    assert hub.ci().code == 0


@pytest.fixture
def behind(hub):
    """A reviewed pull request, whose file the base has since edited."""
    hub.dev.sh("mkdir pay; seq 30 > pay/tax.py")
    hub.govern(SURVIVES)
    hub.commit(PAY)
    hub.pull()
    hub.review()
    hub.on_main("(echo base; seq 30) > pay/tax.py")
    return hub


def force_pushes(hub, *commits):
    rows = [{"event": "head_ref_force_pushed", "created_at": ago(5), "commit_id": commit} for commit in commits]
    hub.api.data["issues/1/timeline"] = rows


def test_a_review_is_carried_through_update_branch(behind):
    behind.dev.sh("git merge -q --no-edit main")
    job = behind.ci()
    assert job.code == 0 and "carried" in job.summary
    behind.commit(PAY)
    assert behind.ci().statuses == {"pay": "stale"}


def test_a_review_is_carried_through_a_rebase_unless_github_may_have_moved_it(behind):
    reviewed = behind.dev.sh("git push -q origin HEAD:refs/kept/by-github; git rev-parse HEAD")
    head = behind.dev.sh("git rebase -q main; git rev-parse HEAD")
    force_pushes(behind, head)
    job = behind.ci()
    assert job.code == 0 and "carried" in job.summary
    force_pushes(behind, reviewed, head)
    assert behind.ci().statuses == {"pay": "stale"}


def test_a_signed_yes_is_carried_in_a_shallow_clone_far_behind(hub):
    ana = Person("ana")
    hub.dev.sh("mkdir pay; seq 30 > pay/tax.py")
    hub.govern(SURVIVES, people=f"people:\n  {ana.entry}\n")
    hub.commit(PAY)
    answer(hub.dev, ana, "pay")
    empty = "commit refs/heads/main\\ncommitter D <d@example.com> now\\ndata 0\\n"
    hub.on_main("(echo base; seq 30) > pay/tax.py")
    hub.dev.sh(f"""
        (printf '{empty}from main^0\\n'; printf '{empty}%.0s' $(seq 70)) | git fast-import --quiet --date-format=now
        git rebase -q main
    """)
    job = hub.ci()
    assert job.code == 0 and "carried" in job.summary
