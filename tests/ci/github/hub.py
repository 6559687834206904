"""A project on a made-up GitHub: a developer's clone, the origin, and a runner that checks out as the real one does."""

import json
import re
import textwrap
import time
from typing import NamedTuple

from agentgate_hooks import record
from agentgate_hooks.approvals import evidence, signers, statement
from agentgate_hooks.ci.github.job import GitHubJob
from agentgate_hooks.gates import local, signing
from agentgate_hooks.gates.values import Scope
from tests.ci.github.api import REPOSITORY, TOKEN
from tests.project import Project

RUNNER_FILES = GitHubJob.file_variables
PEOPLE = "people: {ana: {github: ana-gh}, bo: {github: bo-gh}}\n"
PAYMENTS = "gates: {payments: {paths: [pay/], approvals: 1}}\n"
NEEDS_SUBAGENT = "checks: {audit: {subagent: checker}}\ngates: {code: {paths: ['**'], checks: [audit]}}\n"
PAY = "mkdir -p pay; echo 'rate = 2' >> pay/tax.py"


def ago(minutes):
    return record.timestamp(time.time() - 60 * minutes)


def checked(run, more="", gate=""):
    """Rules under which every change needs the check `tests`."""
    tests = f"{{run: {json.dumps(run)}, {more or 'verdict: exit-code'}}}"
    return f"checks: {{tests: {tests}}}\ngates: {{code: {{paths: ['**'], checks: [tests], {gate}}}}}\n"


def approve_unsigned(hub, gate):
    """Commit the yes that a person without a key gives."""
    repo, project = hub.dev.git, hub.dev.state
    facts, _ = local.preview(repo, project, Scope())
    answer = signing.compose(facts, facts.target(gate), signers.ANYONE, statement.APPROVE)
    evidence.write(project, repo.root, statement.sign(answer, None))
    return hub.commit()


class Job(NamedTuple):
    code: int
    log: str
    files: dict
    workspace: Project

    @property
    def summary(self):
        return self.files["GITHUB_STEP_SUMMARY"]

    @property
    def outputs(self):
        return dict(line.split("=", 1) for line in self.files["GITHUB_OUTPUT"].splitlines())

    @property
    def gates(self):
        return json.loads(self.outputs["result"])["gates"]

    @property
    def statuses(self):
        return {gate["name"]: gate["status"] for gate in self.gates}

    @property
    def commands(self):
        """The names of all that a runner could take for a command, were it never told to stop."""
        lines = re.split(r"\r\n?|\n", self.log)
        return [found[1] for line in lines if (found := re.search(r"(?:^\s*::|##\[)([\w-]*)", line))]


class Hub:
    def __init__(self, dev, api, folder):
        self.dev, self.api, self.folder, self.jobs = dev, api, folder, 0
        self.pulls = {}
        self.origin = folder / "origin.git"
        dev.sh(f"git init -q --bare --template= -b main {self.origin}; git remote add origin {self.origin}")
        api.git_root = folder

    def govern(self, rules, people=PEOPLE):
        """Put these rules, and whatever else is in the working tree, on main. Then start a branch."""
        self.dev.write(".agentgate/policy.yaml", people + textwrap.dedent(rules))
        self.dev.sh("git add -A; git commit -qm rules; git push -q origin main; git checkout -qb work")

    def commit(self, script="", message="work"):
        return self.dev.sh(f"{script}\ngit add -A; git commit -q --allow-empty -m '{message}'; git rev-parse HEAD")

    def on_main(self, script):
        self.dev.sh("git checkout -q main")
        commit = self.commit(script, "meanwhile")
        self.dev.sh("git push -q origin main; git checkout -q -")
        return commit

    def pull(self, number=1, author="dev-gh", fork=False, base="main"):
        """Push the branch as a pull request, with its test merge."""
        head, base_commit = self.dev.sh(f"""
            merge=$(git commit-tree -p {base} -p HEAD -m merge $(git merge-tree --write-tree {base} HEAD))
            git push -qf origin {base} HEAD:refs/pull/{number}/head $merge:refs/pull/{number}/merge
            git rev-parse HEAD {base}
        """).split()
        self.api.data[f"pulls/{number}"] = pull = {
            "number": number,
            "state": "open",
            "user": {"login": author},
            "updated_at": ago(0),
            "head": {"sha": head, "repo": {"full_name": "guest/till" if fork else REPOSITORY}},
            "base": {"sha": base_commit, "ref": base, "repo": {"full_name": REPOSITORY}},
        }
        self.pulls[number] = pull
        self.api.data[f"commits/{head}/pulls"] = [one for one in self.pulls.values() if one["head"]["sha"] == head]
        self.api.data.setdefault(f"pulls/{number}/reviews", [])
        self.api.data.setdefault(f"issues/{number}/timeline", [{"event": "committed"}])
        return pull

    def review(self, login="ana-gh", state="APPROVED", number=1, **more):
        reviews = self.api.data.setdefault(f"pulls/{number}/reviews", [])
        row = {"user": {"login": login}, "state": state, "body": "", "submitted_at": ago(10), "node_id": "PRR_1"}
        reviews.append({**row, "commit_id": more.pop("commit_id", None) or self.dev.sh("git rev-parse HEAD"), **more})
        return reviews[-1]

    def checkout(self, ref="refs/pull/1/merge"):
        self.jobs += 1
        workspace = Project(self.folder / f"job{self.jobs}" / "workspace")
        workspace.sh(f"""
            git init -q --template=; git remote add origin file://{self.origin}
            git fetch -q --depth=1 origin {ref}; git checkout -q --detach FETCH_HEAD
        """)
        return workspace

    def variables(self, workspace, name, payload):
        temp = Project(workspace.path.parent / "temp")
        temp.write("event.json", json.dumps({"repository": {"default_branch": "main"}, **payload}))
        for file in RUNNER_FILES:
            temp.write(f"_runner_file_commands/{file}", "")
        return {
            **{file: str(temp.path / "_runner_file_commands" / file) for file in RUNNER_FILES},
            "RUNNER_TEMP": str(temp.path),
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(temp.path / "event.json"),
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_API_URL": self.api.url,
            "GITHUB_SERVER_URL": self.api.url,
            "GITHUB_RUN_ID": "50",
            "GITHUB_TOKEN": TOKEN,
        }

    def run(self, name, payload, workspace, *arguments, env=None, launcher=("agentgate",)):
        variables = {**self.variables(workspace, name, payload), **(env or {})}
        ran = workspace.run(*launcher, "ci", *arguments, env=variables)
        files = {file: workspace.read(f"../temp/_runner_file_commands/{file}") for file in RUNNER_FILES}
        job = Job(ran.code, ran.text, files, workspace)
        assert "a fault of its own" not in job.log and TOKEN not in job.log + job.summary, job.log
        if not {"--rerun-unless", "only"} & {*arguments}:
            assert job.outputs["ok"] == ("false" if job.code else "true"), job.log
        return job

    def ci(self, *arguments, event="pull_request", pull=None, workspace=None, more=None, **options):
        payload = {"pull_request": pull or self.pull(), **(more or {})}
        return self.run(event, payload, workspace or self.checkout(), *arguments, **options)
