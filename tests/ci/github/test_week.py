"""A week of five people and their agents. Everything lands through a green job, except one forced merge."""

import time

from tests.answering import answer
from tests.ci.github.api import REPOSITORY, TOKEN
from tests.ci.github.hub import ago
from tests.ci.github.test_teams import join
from tests.people import Person
from tests.project import Project

DAY = 24 * 3600
RULES = """
groups: {payments: [ana, bo]}
gates:
  pay: {paths: [pay/], approvals: 2, from: [payments, "@acme/security"], survives: clean-rebase}
  owned: {paths: [web/, docs/, deps.lock], approvals: 1, from: codeowners, except_authors: ["dependabot[bot]"]}
  release: {paths: [release/], approvals: 1, from: eve, expires: 1d}
"""


class Week:
    def __init__(self, hub):
        self.hub, self.dev, self.numbers, self.authors, self.landed = hub, hub.dev, {}, {}, []

    def start(self, branch, script, author="agent-gh"):
        self.numbers[branch], self.authors[branch] = len(self.numbers) + 1, author
        self.dev.sh(f"git checkout -qb {branch} main")
        return self.hub.commit(script, branch)

    def on(self, branch, script=""):
        self.dev.sh(f"git checkout -q {branch}\n{script}")
        return self.dev

    def review(self, branch, login):
        self.on(branch)
        self.hub.review(login, number=self.numbers[branch])

    def job(self, branch):
        number = self.numbers[branch]
        self.on(branch)
        pull = self.hub.pull(number, self.authors[branch])
        return self.hub.ci(pull=pull, workspace=self.hub.checkout(f"refs/pull/{number}/merge"))

    def merge(self, branch, how, *, force=False):
        """Press one of GitHub's three buttons. A conflict fails the test."""
        job = self.job(branch)
        assert job.code == force, job.log
        scripts = {
            "merge": f"git merge -q --no-ff --no-edit {branch}",
            "squash": f"git merge -q --squash {branch}; git commit -qm {branch}",
            "rebase": f"git cherry-pick main..{branch}",
        }
        commit = self.dev.sh(f"git checkout -q main; ({scripts[how]}) >&2; git push -q origin main; git rev-parse main")
        pull = {**self.hub.pulls[self.numbers[branch]], "state": "closed", "merged_at": ago(0)}
        run = {
            "conclusion": "failure" if force else "success",
            "completed_at": ago(1),
            "app": {"slug": "github-actions"},
        }
        self.hub.api.data[f"commits/{commit}/pulls"] = [pull]
        self.hub.api.data[f"commits/{pull['head']['sha']}/check-runs"] = {"check_runs": [run]}
        self.landed.append(commit)
        return job


def test_a_week(hub, tmp_path):
    ana, bo, cy, eve = map(Person, ("ana", "bo", "cy", "eve"))  # the fifth, Sam, is only in the team
    listed = "".join(f"  {person.entry}\n" for person in (ana, bo, cy))
    hub.dev.sh("mkdir pay web docs release; seq 40 > pay/tax.py; touch web/page docs/guide release/version deps.lock")
    hub.dev.write(".github/CODEOWNERS", "* @cy-gh\n/docs/ @acme/security\n")
    hub.govern(RULES, people=f'people:\n{listed}  eve: {{keys: ["{eve.public}"]}}\n')
    join(hub.api, "sam")
    week = Week(hub)

    # Monday: four agents start at once, two of them in one file.
    week.start("rate", "echo rate >> pay/tax.py")
    week.start("rounding", "(echo round; seq 40) > pay/tax.py")
    week.start("site", "echo new > web/page; echo new > docs/guide")
    week.start("version", "echo 2 > release/version")
    answer(week.on("version"), eve, "release", at=time.time() - 2 * DAY)
    answer(week.on("rate"), ana, "pay")
    assert week.job("rate").statuses == {"pay": "missing"}
    answer(week.on("rate"), bo, "pay")
    answer(week.on("rounding"), ana, "pay")
    week.review("rounding", "sam")
    week.merge("rate", "rebase")

    # Tuesday: "Update branch" keeps a signed yes and a team member's review.
    week.on("rounding", "git merge -q --no-edit main")
    assert "carried" in week.merge("rounding", "squash").summary

    # Wednesday: each file needs its own owner, and Dependabot needs none.
    week.review("site", "cy-gh")
    assert week.job("site").gates[0]["reason"].startswith("needs 1 approval from @acme/security for docs/guide")
    week.review("site", "sam")
    week.merge("site", "merge")
    bump, bot = week.start("bump", "echo 2 > deps.lock", "dependabot[bot]"), {"login": "dependabot[bot]"}
    hub.api.data["pulls/5/commits"] = [{"sha": bump, "author": bot, "commit": {"verification": {"verified": True}}}]
    week.merge("bump", "squash")

    # Thursday: Monday's yes has expired. Eve answers again, there and on a second branch with the same edit.
    assert week.job("version").statuses == {"release": "expired"}
    week.start("twin", "echo 2 > release/version; echo note > NOTES")
    for branch in ("version", "twin"):
        eve.approve(week.on("main"), branch)
    week.merge("version", "merge")
    week.merge("twin", "merge")

    # Friday: an administrator merges past a red job.
    week.start("hotfix", "echo 3 > release/version")
    week.merge("hotfix", "merge", force=True)

    clone = Project(tmp_path / "auditor")
    clone.sh(f"git clone -q --no-local {hub.origin} .")
    github = {"GITHUB_TOKEN": TOKEN, "GITHUB_API_URL": hub.api.url, "GITHUB_REPOSITORY": REPOSITORY}
    for variables, outside_git in (({}, "no evidence in git"), (github, "open")):
        ran = clone.agentgate("audit", "--json", env=variables)
        changes = ran.json["changes"][1:]
        assert ran.code == 1 and [change["commit"] for change in changes] == week.landed
        outcomes = [change["outcome"] for change in changes]
        assert outcomes == ["open", *[outside_git] * 3, "open", "open", "forced"]
    assert {yes["by"] for yes in changes[1]["gates"][0]["approvals"]} == {"ana", "@sam"}
    assert (changes[-1]["pull_request"], changes[-1]["ci"]) == (7, "failure")
