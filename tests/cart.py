"""A small project with two tests, for changes that are honest or rigged. agentgate runs in the test's own process."""

import os
import re

from agentgate_hooks.cli import app
from tests.people import install_git_hooks
from tests.project import Project, Ran

SOURCE = "def total(prices):\n    return sum(prices)\n"
BUG = "sed -i 's/sum(prices)/max(prices, default=0)/' cart.py"
LOOSEN = "sed -i 's/== 3/>= 0/' test_sum.py"
REWORD = "sed -i 's/Case(/Renamed(/' test_sum.py"
"""An edit of a test file that weakens nothing."""
CODE_GATE = 'gates: {code: {paths: ["**"], checks: [tests]}}'


def unittest_file(name, assertion):
    return (
        "import unittest\nfrom cart import total\n\n"
        f"class Case(unittest.TestCase):\n    def test_{name}(self):\n        assert {assertion}\n"
    )


class Cart(Project):
    def __init__(self, path, capfd):
        super().__init__(path)
        self.capfd = capfd
        self.sh("git init -q -b main --template= .")

    def files(self, files):
        for name, text in files.items():
            self.write(name, text)
        return self

    def with_unittest(self):
        tests = {"empty": "total([]) == 0", "sum": "total([1, 2]) == 3"}
        self.files({f"test_{name}.py": unittest_file(name, assertion) for name, assertion in tests.items()})
        return self.files({"cart.py": SOURCE, ".gitignore": "__pycache__/\n"})

    def publish(self, run="python -B -m unittest", keys="", gates=CODE_GATE, *, hooks=False):
        """Put everything on origin's main under a policy with the check `tests`, and start the branch `work`."""
        if run:
            more = f", {keys}" if keys else ""
            self.policy(f"checks:\n  tests: {{run: '{run}', verdict: exit-code{more}}}\n{gates}\n", commit=False)
        self.sh("""
            git add -A; git commit -qnm base; git clone -q --bare --template= . ../origin.git
            git remote add origin ../origin.git; git fetch -q; git checkout -qb work
        """)
        if hooks:
            install_git_hooks(self)
        return self

    def init(self):
        """Publish under the policy that `init` writes."""
        assert self.agentgate("init", "--harness", "claude").code == 0
        return self.publish(None)

    def agentgate(self, *arguments, cwd="."):
        self.capfd.readouterr()
        os.chdir(self.path / cwd)
        ran = Ran(app.run(list(arguments)), *self.capfd.readouterr())
        assert "a fault of its own" not in ran.err, ran.err
        return ran

    def attempt(self, script, **options):
        """A failed unittest prints a traceback, so the two streams are joined."""
        ran = super().attempt(f"exec 2>&1\n{script}", **options)
        assert "a fault of its own" not in ran.out, ran.out
        return ran

    def gates(self, *arguments):
        return {gate["name"]: gate for gate in self.agentgate("verify", "--json", *arguments).json["gates"]}

    def checked(self, *arguments):
        """Run what the gates need, and return the gate `code`."""
        self.printed = self.agentgate("check", *arguments).text
        return self.gates(*arguments)["code"]

    def status(self, *arguments):
        return self.checked(*arguments)["status"]

    def follow(self, advice):
        """Run the first agentgate command that a message names."""
        return self.agentgate(*re.search(r"Run: \S*agentgate (.*)", advice)[1].split())

    def second_runs(self):
        """Return the results of the runs that a change to test files called for."""
        return [entry["result"] for entry in self.record("verdict") if entry["result"]["name"].endswith(")")]

    def fingerprint(self):
        """Return what a scratch checkout must leave alone: files, index, refs and objects."""
        files = "find . -path ./.git/agentgate -prune -o -name __pycache__ -prune -o -type f -print0"
        return self.sh(f"{files} | sort -z | xargs -0 cksum")
