"""`agent:` in a pull request's job."""

import pytest

from tests import people
from tests.reviewer import RULES, Reviewer

ITEMS = """    items: {plan: 'echo 1. It is raised.', build: 'echo limit = 2 > src/app.py'}\n"""


@pytest.fixture
def reviewer(tmp_path, monkeypatch):
    return Reviewer(tmp_path / "reviewer", monkeypatch)


def test_findings_are_annotations_and_approve_overrules_them(hub, reviewer):
    ana = people.Person("ana")
    hub.govern(RULES, f"people:\n  {ana.entry}\n")
    hub.commit("echo 'limit = 3' > src/app.py")
    reviewer.fails()
    pull = {**hub.pull(), "title": "Raise the limit"}
    job = hub.ci(pull=pull)
    assert job.statuses == {"code": "failed"}
    assert "::error file=src/app.py,line=1,title=agentgate%3A review::the limit is off by one" in job.log
    assert "src/app.py:1: the limit is off by one" in job.summary
    assert "who may be the builder:\n> Raise the limit" in reviewer.brief
    assert "agentgate approve overrule-review" in job.summary

    ana.approve(hub.dev, "overrule-review")
    hub.commit()
    job = hub.ci()
    assert (job.code, "review failed, and ana overruled that" in job.summary) == (0, True)


def test_an_item_that_is_done_is_green(hub, reviewer):
    hub.govern(RULES + ITEMS)
    reviewer.passes(criteria=1)
    hub.dev.sh("agentgate item add 'Raise the limit'; agentgate run; git merge -q --ff-only agentgate/1")
    assert "The item:\n> Raise the limit" in reviewer.brief
    assert hub.ci().statuses == {"code": "open"}


def test_an_outage_costs_an_item_no_try(hub, reviewer):
    hub.govern(RULES + ITEMS)
    reviewer.write("script", "exit 1")
    ran = hub.dev.attempt("agentgate item add 'Raise the limit'; agentgate run")
    assert (ran.code, reviewer.runs) == (3, 1)
