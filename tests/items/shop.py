"""A repository whose items are worked on by shell scripts that live outside it, and so can change between runs."""

import itertools
import json
import os
import signal
import subprocess
import textwrap
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from agentgate_hooks import record
from agentgate_hooks.git import process
from agentgate_hooks.inbox import Inbox, projects
from agentgate_hooks.items import queue
from agentgate_hooks.items.board import Board
from agentgate_hooks.items.job import Settings
from agentgate_hooks.items.moving import caller
from tests.people import eventually, govern

PASS, FAIL = "printf 'pass\\n1. met\\n'", "printf 'fail\\n1. not met: the limit is too low\\n'"
SCRIPTS = {
    "plan": "echo '1. The limit is raised.'",
    "build": 'echo "limit = $AGENTGATE_ITEM$AGENTGATE_TRY" > src/app.py',
    "tests": "true",
    "review": PASS,
    "second": PASS,
    "lead": "echo person",
    "integrate": "true",
}
CODE = "code: {paths: ['**'], checks: [tests, review]}"


def costing(amount):
    return f"""echo '{{"model": "m", "cost": {amount}}}' > "$AGENTGATE_USAGE"; """


class Shop:
    def __init__(self, project):
        self.project, self.outside = project, project.path.parent / f"{project.path.name}-agents"
        self.outside.mkdir()
        self.script(**SCRIPTS)

    def script(self, **bodies):
        """In each, $OUT is a folder outside the project."""
        for name, body in bodies.items():
            head = f'OUT={self.outside}\necho {name} >> "$OUT/calls"\n'
            (self.outside / name).write_text(head + textwrap.dedent(body) + "\n")

    def govern(self, *gates, people=(), more="", review="", without=(), **items):
        commands = {name: f"sh {self.outside / name}" for name in SCRIPTS}
        steps = {name: commands[name] for name in ("plan", "build", "lead", "integrate") if name not in without}
        rules = f"""
            checks:
              tests: {{run: {commands["tests"]}, verdict: exit-code, may_change: [lock]}}
              review: {{run: {commands["review"]}, {review}}}
              second: {{run: {commands["second"]}}}
              judge: {{external: true}}
            gates: {{{", ".join(gates or [CODE])}}}
            items: {json.dumps({**steps, **items})}
            {more}
        """
        govern(self.project, rules, people, branch=None)
        return self

    def agentgate(self, *arguments, **options):
        return self.project.agentgate(*arguments, **options)

    @cached_property
    def repo(self):
        return self.project.git

    @property
    def board(self):
        return Board(self.repo)

    def add(self, text="Raise the limit"):
        return self.board.add(text, caller()).number

    def run(self, *arguments, **options):
        if not self.board.all():
            self.add()
        return self.agentgate("run", *arguments, **options)

    def run_here(self, number, from_step=None):
        """In this process, which is quicker."""
        return queue.run_one(self.board, number, from_step, Settings(say=len, advise=len)).item

    def run_until_killed(self, number, moment, from_step=None):
        """Have a run kill -9 itself, and say whether it got that far.

        `moment` counts record entries, moves and changes by git; or it is the kind of entry after which to die.
        """
        if child := os.fork():
            _, status = os.waitpid(child, 0)
            assert status in (0, signal.SIGKILL)
            return bool(status)
        ticks, code = itertools.count(1), 1

        def tick():
            if next(ticks) == moment:
                os.kill(os.getpid(), signal.SIGKILL)

        def append(*arguments, real=record.append, **options):
            tick()
            entry = real(*arguments, **options)
            if entry["kind"] == moment:
                os.kill(os.getpid(), signal.SIGKILL)
            if "moved_to" in entry:  # the record is now ahead of the store
                tick()
            return entry

        def finish(call, real=process.GitProcess.finish):
            ended = real(call)
            if call.name in ("unpack-objects", "update-ref") or {"add", "remove"} & set(call.arguments):
                tick()
            return ended

        try:
            record.append, process.GitProcess.finish = append, finish
            self.run_here(number, from_step)
            code = 0
        finally:
            os._exit(code)

    @contextmanager
    def running(self, *arguments):
        if not self.board.all():
            self.add()
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(["agentgate", "run", *arguments], cwd=self.project.path, **pipes) as run:
            try:
                yield run
            finally:
                run.kill()

    def item(self, number=1):
        return self.board.get(number)

    def await_request(self, subject):
        def find():
            waiting = ((Inbox(one), request) for one in projects.known() for request in Inbox(one).waiting())
            asked = self.item().asking
            return next((found for found in waiting if found[1].subject == subject and found[1].digest == asked), None)

        return eventually(find)

    @property
    def calls(self):
        return self.kept("calls").split()

    def kept(self, name):
        path = self.outside / name
        return path.read_text() if path.exists() else ""

    def file(self, path, number=1):
        return self.project.sh(f"git show agentgate/{number}:{path}")

    def worktree(self, number=1):
        return Path(self.item(number).worktree)


def finish(run):
    text = run.communicate(timeout=60)[0]
    assert "Traceback" not in text and "a fault of its own" not in text, text
    return run.returncode, text
