import csv
import io
import time

import pytest

from tests.answering import answer
from tests.people import Person
from tests.project import Project

GATES = "gates: {pay: {paths: [pay/], approvals: 1}, secrets: {paths: [.env], deny: true}}"


@pytest.fixture
def ana(home):
    return Person("ana")


@pytest.fixture
def shop(repo, ana):
    """Ana has a key and no login, so only a signed file can open `pay`."""
    repo.sh("mkdir pay; seq 30 > pay/a; git add -A; git commit -qm pay")
    repo.policy(f'people: {{ana: {{keys: ["{ana.public}"]}}}}\n{GATES}\n')
    return repo


def work(shop, name, script="echo one >> pay/a"):
    shop.sh(f"git checkout -qb {name} main; {script}; git add -A; git commit -qm {name}")


def audit(shop, *arguments):
    """The outcome of each change after the first policy, with its number of commits."""
    ran = shop.agentgate("audit", "--json", *arguments)
    changes = [change for change in ran.json["changes"] if change["outcome"] != "no policy"]
    assert ran.code == any(change["outcome"] == "forced" for change in changes)
    return [(change["outcome"], len(change["commits"])) for change in changes]


@pytest.mark.parametrize(
    ("landing", "commits"),
    [
        ("git checkout -q main; git merge -q --no-edit work", 1),
        ("git checkout -q main; git merge -q --squash work; git commit -qm squashed", 1),
        ("git rebase -q main; git checkout -q main; git merge -q work", 3),
        ("git merge -q --no-edit main; git checkout -q main; git merge -q work", 1),
    ],
)
def test_an_approved_change_is_one_change_however_it_lands(shop, ana, landing, commits):
    work(shop, "work", "(echo first; seq 30) > pay/a")
    shop.sh("echo last >> pay/a; git commit -qam more")
    answer(shop, ana, "pay")
    shop.sh("git checkout -q main; (seq 14; echo base; seq 16 30) > pay/a; git commit -qam direct; git checkout -q -")
    shop.sh(landing)
    assert audit(shop) == [("forced", 1), ("open", commits)]


def test_forced_is_said_only_where_nothing_else_can_explain_it(shop, ana):
    work(shop, "undone")
    shop.sh("git revert --no-edit HEAD; git checkout -q main; git merge -q undone")
    work(shop, "late", "touch pay/late")
    answer(shop, ana, "pay", at=time.time() - 8 * 24 * 3600)
    shop.sh("git checkout -q main; git merge -q --no-ff --no-edit late")
    work(shop, "edited", "touch pay/b")
    answer(shop, ana, "pay")
    shop.sh("echo more > pay/b; git commit -qam more; git checkout -q main; git merge -q --no-ff --no-edit edited")
    work(shop, "secret", "touch .env")
    shop.sh("git rm -q .env; git commit -qm gone; git checkout -q main; git merge -q --no-ff --no-edit secret")
    outcomes = ["no evidence in git", "no evidence in git", "expired", "forced", "forced"]
    assert audit(shop) == [(outcome, 1) for outcome in outcomes]
    assert audit(shop, "main~3..main~2") == [("expired", 1)]


def test_each_change_is_judged_by_the_policy_and_clock_of_its_time(shop, ana, monkeypatch):
    long_ago = time.time() - 100 * 24 * 3600
    with monkeypatch.context() as past:
        past.setenv("GIT_COMMITTER_DATE", f"{long_ago:.0f} +0000")
        work(shop, "old")
        answer(shop, ana, "pay", at=long_ago)
        shop.sh("git checkout -q main; git merge -q --no-ff --no-edit old")
    shop.sh("git checkout -qb rules")
    shop.policy(f"people: {{bo: {{github: bo-gh}}}}\n{GATES}\n")
    answer(shop, ana, "policy")
    shop.sh("git checkout -q main; git merge -q --no-ff --no-edit rules; echo x >> pay/a; git commit -qam reviewed")
    assert audit(shop) == [("open", 1), ("open", 1), ("no evidence in git", 1)]


def test_formats_and_a_shallow_clone(shop, tmp_path):
    shop.sh("echo x >> pay/a; git commit -qam '=<b>\x1b[2J'; git clone -q --depth=1 file://$PWD ../shallow")
    rows = list(csv.DictReader(io.StringIO(shop.agentgate("audit", "--format", "csv").out)))
    assert (rows[-1]["gate"], rows[-1]["answer"]) == ("pay", "forced")
    page, markdown, text = (
        shop.agentgate("audit", *form).out for form in (["--format=html"], ["--format=markdown"], [])
    )
    assert "&lt;b&gt;" in page and "From git history" in markdown and "2 changes: forced (1), no policy (1)." in text
    assert "\x1b" not in page + markdown + text
    ran = Project(tmp_path / "shallow").agentgate("audit")
    assert ran.code == 2 and "git fetch --unshallow" in ran.err
