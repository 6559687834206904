"""While the base lists nobody, write access takes the place of the list."""

import pytest

from tests import people
from tests.ci.github.api import BROKEN
from tests.ci.github.hub import NEEDS_SUBAGENT, PAY, PAYMENTS, PEOPLE, approve_unsigned


def grant(hub, login, permission):
    hub.api.data[f"collaborators/{login}/permission"] = {"permission": permission}


@pytest.fixture
def payment(hub):
    hub.govern(PAYMENTS, people="")
    hub.commit(PAY)


def test_only_a_review_by_someone_with_write_access_counts(hub, payment):
    grant(hub, "guest", "read")
    hub.review("guest"), hub.review("stranger")
    job = hub.ci()
    assert job.code == 1 and "no write access" in job.summary and "Ask someone with write access" in job.summary
    grant(hub, "ana-gh", "write")
    hub.review("ana-gh")
    assert hub.ci().code == 0
    hub.review("shop", "CHANGES_REQUESTED")  # the repository's owner
    assert hub.ci().statuses == {"payments": "rejected"}


def test_access_that_cannot_be_read_opens_nothing(hub, payment):
    hub.review("ana-gh")
    hub.api.faults["collaborators/ana-gh/permission"] = hub.api.faults["collaborators/dev-gh/permission"] = BROKEN
    approve_unsigned(hub, "payments")
    job = hub.ci()
    assert (job.code, job.statuses) == (1, {"payments": "missing"})


def test_an_unsigned_answer_counts_for_an_author_with_write_access_until_someone_is_listed(hub, payment):
    approve_unsigned(hub, "payments")
    job = hub.ci()
    assert job.code == 1 and "An unsigned answer does not count here" in job.summary
    grant(hub, "dev-gh", "write")
    job = hub.ci()
    assert job.code == 0 and "proves little" in job.summary

    hub.on_main(f"echo '{PEOPLE}' >> .agentgate/policy.yaml")
    grant(hub, "cy-gh", "admin")
    hub.review("cy-gh")
    assert hub.ci().code == 1


def test_whoever_pushes_has_write_access(hub, payment):
    approve_unsigned(hub, "payments")
    before, after = hub.dev.sh("git push -q origin work:main; git rev-parse main work").split()
    job = hub.run("push", {"ref": "refs/heads/main", "before": before, "after": after}, hub.checkout("main"))
    assert job.code == 0 and "proves little" in job.summary


def test_listing_the_first_agent_needs_a_yes(hub):
    hub.govern(NEEDS_SUBAGENT, people="")
    hub.commit(f"echo 'agents: {{{people.Person('robot').entry}}}' >> .agentgate/policy.yaml")
    assert hub.ci().statuses == {"policy": "missing", "code": "open"}
