"""A scratch project that tests drive with real shell commands and the real `agentgate`."""

import json
import os
import textwrap
from pathlib import Path
from typing import NamedTuple

from agentgate_hooks.git import repo
from agentgate_hooks.git.location import locate
from agentgate_hooks.record import reading
from agentgate_hooks.state import State
from tests import preloaded

CHECKOUT = Path(__file__).parent.parent


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        return self.out + self.err


class Project:
    def __init__(self, path):
        self.path = Path(path).resolve()
        self.path.mkdir(parents=True, exist_ok=True)

    def run(self, *argv, stdin="", cwd=".", env=None):
        words = [str(word) for word in argv]
        done = preloaded.run(words, self.path / cwd, {**os.environ, **(env or {})}, os.fsencode(stdin))
        ran = Ran(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))
        assert "Traceback (most recent call last)" not in ran.err, ran.err
        assert "a fault of its own" not in ran.err, ran.err
        return ran

    def agentgate(self, *arguments, **options):
        return self.run("agentgate", *arguments, **options)

    def attempt(self, script, **options):
        """Run a script that may fail. Where it calls `agentgate` directly, that is a fork: see preloaded.py."""
        return self.run("bash", "-ec", preloaded.IN_BASH + textwrap.dedent(script), **options)

    def sh(self, script, **options):
        """Run a script that must succeed, and give its output."""
        ran = self.attempt(script, **options)
        assert ran.code == 0, ran.text
        return ran.out.strip()

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())

    def read(self, name):
        return (self.path / name).read_text()

    def policy(self, text, commit=True):
        self.write(".agentgate/policy.yaml", text)
        if commit:
            self.sh("git add .agentgate/policy.yaml; git commit -qm policy -- .agentgate/policy.yaml")

    @property
    def git(self):
        return repo.find(str(self.path))

    @property
    def state(self):
        return State(locate(str(self.path)))

    def record(self, kind=None):
        return [entry for entry in reading.oldest_first(self.state) if kind in (None, entry["kind"])]
