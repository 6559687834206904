"""Each command that a message advises is taken from the real message and run in a shell, and then things have changed.

A story is a list of steps in one repository: a shell script, a function of the stage, or an `Advice`.
"""

import errno
import importlib
import json
import os
import pkgutil
import re
import shlex
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import click
import pytest

import agentgate_hooks
from agentgate_hooks import api, messages
from agentgate_hooks.ci.github import event as github_event
from agentgate_hooks.ci.github import reruns
from agentgate_hooks.cli import app
from agentgate_hooks.items import model, moving
from tests import advice, preloaded
from tests.items.shop import FAIL, SCRIPTS, Shop, costing
from tests.people import PROMPT, Person, Terminal, govern, install_git_hooks
from tests.project import CHECKOUT, Project
from tests.sandbox import Sandboxed

TRACED = ("env", f"PYTHONPATH={CHECKOUT}", sys.executable, "-m", "tests.advice")


class Advice(NamedTuple):
    site: str
    """The name of an `advice.Site`."""
    message: str | Callable
    """What brings the message: agentgate's arguments, or a function of the stage. "" takes the last message again."""
    shows: str = ""
    """What the advised command prints."""
    then: str = ""
    """A shell test that is false before the command and true after it.

    With neither this nor `shows`, the message is asked for again, and must no longer give the advice.
    """
    code: int = 0
    answer: str = ""
    """Run it on a terminal, and type this at each question. `yes` stands for the code that the question shows."""
    more: str = ""
    """What the message tells the reader to add to the command."""
    fill: tuple[tuple[str, str], ...] = (("NAME", "bo"), ("N", "1"), ("BRANCH", "old-line"), ("PATH", "src"))
    """The values of the placeholders."""


class Stage(Project):
    """A repository in which agentgate runs as a fork of this process, which is quicker, and logs its advice."""

    def __init__(self, path, log, monkeypatch):
        super().__init__(path)
        self.monkeypatch, self.said, self.running = monkeypatch, "", []
        self.log = log
        monkeypatch.setenv("TEST_ADVISED", str(self.log))

    def ask(self, line, stdin="", env=(), main=advice.traced_main):
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
            given.write(stdin.encode())
            given.seek(0)
            if not (child := os.fork()):
                try:
                    os.setsid()
                    os.chdir(self.path)
                    os.environ.update(env)
                    for number, file in enumerate((given, printed, printed)):
                        os.dup2(file.fileno(), number)
                    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(at, mode, 1) for at, mode in enumerate("rww"))
                    sys.argv = ["agentgate", *shlex.split(line)]
                    main()
                finally:
                    os._exit(70)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            printed.seek(0)
            text = printed.read().decode()
        assert status != 70 and "a fault of its own" not in text, text
        return text

    def event(self, name, **fields):
        """Send one of Claude Code's events, and return the texts in the reply."""
        payload = {"session_id": "s", "hook_event_name": name, "cwd": str(self.path), **fields}
        reply = self.ask("hook claude", json.dumps(payload))
        return "\n".join([*map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', reply)), reply])

    def start(self, line, until):
        """Leave a command running, and return what it has printed up to a line that holds `until`."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.running.append(process := subprocess.Popen([*TRACED, *shlex.split(line)], cwd=self.path, **pipes))
        text = ""
        while until not in text:
            more = process.stdout.readline()
            assert more, text
            text += more
        return text

    def finish(self):
        return self.running.pop().communicate(timeout=60)[0]

    def at_terminal(self, argv, answer):
        with Terminal(self, *argv) as terminal:
            while found := terminal.maybe(rf"{PROMPT}|Why is it done: "):
                assert terminal.screen.count(found[0]) < 3, terminal.screen
                terminal.type(found[1] if found[1] and answer == "yes" else answer)
            return terminal.finish()

    def advised(self, name):
        """Return the command that a site put into the last message, as it stands there."""
        places = [site for site in advice.find()[0] if site.name == name]
        assert places, f"The source has no site {name}."
        if places[0].words[:1] == ("git",):
            patterns = [rf"(?m)(?:(?<=[: ] )|^){' '.join(places[0].words)}.*?(?=, git |$)"]
        else:
            logged = map(json.loads, self.log.read_text().splitlines())
            built = [line for file, at, line in logged if any(file == it.file and at in it.lines for it in places)]
            built = [line for line in reversed(built) if {*places[0].words} <= {*shlex.split(line)}]
            patterns = [rf"{re.escape(line)}( \$'.*'| && .*|(?![\w-]))" for line in built]
        return next((found[0] for pattern in patterns if (found := re.search(pattern, self.said))), None)

    def hear(self, message):
        if not self.running:
            self.log.write_text("")
        self.said = message(self) if callable(message) else self.ask(message)

    def follow(self, row):
        if row.message:
            self.hear(row.message)
        command = self.advised(row.site)
        assert command, f"{row.site} advised nothing in:\n{self.said}"
        for placeholder, value in row.fill:
            command = re.sub(rf"(?<= ){placeholder}\b", value, command)
        assert not row.then or self.attempt(row.then).code, f"{row.site}: `{row.then}` was true already."
        argv = ("bash", "-c", preloaded.IN_BASH + f"{command} {row.more}")
        ran = self.at_terminal(argv, row.answer) if row.answer else self.run(*argv)
        assert ran.code == row.code and row.shows in ran.text, f"{row.site}: {self.said}\n$ {command}\n{ran.text}"
        if row.then:
            assert not self.attempt(row.then).code, f"{row.site}: {command}\n{ran.text}"
        if row.then or row.shows:
            return
        assert row.message
        before = self.said
        self.hear(row.message)
        assert self.said != before and not self.advised(row.site), f"{row.site} after `{command}`:\n{self.said}"


def do(line, **options):
    return lambda stage: stage.ask(line, **options)


def as_agent(line):
    return do(line, env={"AI_AGENT": "1"})


def waiting(line, until):
    return lambda stage: stage.start(line, until)


def ends_with(text):
    def step(stage):
        assert text in (printed := stage.finish()), printed

    return step


def before_call(command):
    return lambda stage: stage.event("PreToolUse", tool_name="Bash", tool_input={"command": command})


def call(command):
    """An agent's whole call. Its message is the reply to the event after it."""

    def step(stage):
        fields = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": os.urandom(4).hex()}
        assert '"deny"' not in (reply := stage.event("PreToolUse", **fields)), reply
        stage.sh(command)
        return stage.event("PostToolUse", tool_response={"stdout": ""}, **fields)

    return step


def event(name, **fields):
    return lambda stage: stage.event(name, **fields)


def policy(rules, *, ana=False, branch="work"):
    """Commit a policy. ana's key is where `approve` looks for it."""
    return lambda stage: govern(stage, rules, [Person("ana", file="agentgate_ana")] if ana else [], branch=branch)


def new_key(_):
    Person("bo")


def shop(*gates, ana=False, **options):
    def step(stage):
        stage.shop = Shop(stage).govern(*gates, people=[Person("ana", file="agentgate_ana")] if ana else [], **options)
        stage.shop.add()

    return step


def scripts(**bodies):
    return lambda stage: stage.shop.script(**bodies)


def is_in(state, number=1):
    return f"agentgate item show {number} | grep -q '^Item {number}: {state}'"


def raised(function):
    """The message of an error that only a program, or a race between two commands, can meet."""

    def step(stage):
        def main():
            try:
                function(stage)
            except messages.Problem as problem:
                print(problem)
                os._exit(0)

        def traced():
            advice.cli.main = main
            advice.traced_main()

        return stage.ask("", main=traced)

    return step


def sign_from_python(stage):
    api.sign(stage.path, api.check(stage.path, "tests"), Path.home() / ".ssh/key-of-bo")


def interrupt(stage):
    stage.running[-1].terminate()
    return stage.finish()


def next_question(stage):
    return next(line for line in stage.running[-1].stdout if "a person runs" in line)


def at_terminal(line, answer="yes"):
    return lambda stage: stage.at_terminal([*TRACED, *line.split()], answer).text


def sandboxed(line):
    return lambda stage: Sandboxed(stage).run(*TRACED, *line.split()).text


def shell(script):
    return lambda stage: stage.attempt(script).text


def hear(message):
    """Get a message whose advice is followed some steps later."""
    return lambda stage: stage.hear(message)


def patched(name, value):
    return lambda stage: stage.monkeypatch.setattr(f"agentgate_hooks.{name}", value)


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def undo_the_call(stage):
    calls = json.loads(stage.ask("undo --list --json"))["checkpoints"]
    return stage.ask("undo " + next(one["id"] for one in calls if one["tool"] == "Bash"))


def change_a_stale_item(stage):
    item = stage.shop.item()
    moving.move(stage.shop.board, item, model.IN_PROGRESS)
    moving.move(stage.shop.board, item, model.NEEDS_PERSON)


def finish_without_proof(stage):
    item = moving.move(stage.shop.board, stage.shop.item(), model.IN_REVIEW)
    stage.shop.board.change(item, "move", model.DONE, moving.caller(), {"state": model.DONE})


def edit_the_store(stage):
    with closing(sqlite3.connect(stage.state.shared("items-1.sqlite"))) as store, store:
        store.execute(
            "INSERT INTO items VALUES (7, ?, 0)", [json.dumps(stage.shop.item()._replace(number=7).to_stored())]
        )


def enter_the_worktree(stage):
    stage.path = stage.shop.worktree()


EDIT, EDIT_AGAIN = "echo 'limit = 2' > src/app.py", "echo 'limit = 3' > src/app.py"
IS_EDITED = "grep -q 'limit = 2' src/app.py"
IS_AS_COMMITTED = "git diff --quiet"
PUBLISH = "git clone -q --bare --template= . ../origin.git; git remote add origin ../origin.git; git fetch -q"
MAKE_SHALLOW = """
rm -rf ../full; mv .git ../full; git clone -qn --depth 1 --no-single-branch "file://$PWD/../full" ../new
mv ../new/.git .; git checkout -qf work
"""
LIMIT_TEST = """
mkdir tests; echo 'grep -q [13] src/app.py' > tests/test_limit.sh; echo 'for f in tests/*; do sh $f; done' > run.sh
git add -A; git commit -qm tests
"""
BO_KEY = "--key ~/.ssh/key-of-bo --unprotected"
BO_IS_LISTED = "grep -q 'bo:' .agentgate/policy.yaml"
UNLIST_BO = "git checkout -q .agentgate/policy.yaml"
TESTS = "checks: {tests: {run: %s, verdict: exit-code}}\ngates: {code: {paths: [src/], checks: [tests]}}\n"
APPROVAL = "gates: {code: {paths: [src/], approvals: %s}}"
OPEN = "agentgate verify"
END = 'echo pass | agentgate end "$(cat ../token)" --verdict -'
HAS_POLICY = "test -e .agentgate/policy.yaml"
NO_AGENT_IS_INSTALLED = patched("install.harnesses.Harness.is_used", lambda *_: False)
PROMPTED, STOPPED = event("UserPromptSubmit", prompt="Do it."), event("Stop")

STORIES = {
    "usage": [
        Advice("cli/app.run --help", "item move --nonsense", shows="Usage: agentgate item move"),
        Advice("ci/job.validate verify", "ci", shows="Nothing to enforce"),
        Advice("ci/github/event.read verify", raised(lambda _: github_event.read({})), shows="Nothing to enforce"),
        Advice("cli/permissions._revoke permissions", "permissions --revoke x", shows="always"),
        Advice("cli/request._find request", "request r-0123abcd", shows="Nothing to ask"),
        Advice("cli/consent.command consent", as_agent("consent"), shows="Consent given"),
        Advice("cli/consent.command consent --revoke", "consent", shows="Consent withdrawn"),
    ],
    "no base": [
        policy(APPROVAL % 1),
        "git branch -m main old-line; " + EDIT,
        Advice("cli/audit._range audit HEAD", "audit", shows="1 change"),
        Advice("gates/collect._advice git config", "verify"),
    ],
    "shallow clone": [
        policy(APPROVAL % 1),
        "git commit -q --allow-empty -m work; git checkout -q main; git commit -q --allow-empty -m more",
        MAKE_SHALLOW,
        Advice("gates/change._change git fetch", "verify"),
        "git checkout -q main; " + MAKE_SHALLOW,
        Advice("cli/audit._range git fetch", "audit"),
    ],
    "guard": [
        EDIT,
        Advice("guard/loss/verdict.snapshot_command snapshot", before_call("git reset --hard")),
        EDIT_AGAIN,
        Advice("guard/loss/verdict.snapshot_command snapshot", before_call('echo "it\'s"\ngit checkout -- .')),
        "echo 'limit = 4' > src/app.py; printf 'git reset --hard # %09000d' 0 > ../line",
        Advice(
            "guard/loss/verdict.snapshot_command snapshot -",
            before_call(f"git reset --hard # {0:09000}"),
            more="< ../line",
        ),
    ],
    "a shared working tree": [
        policy("guard: {shared_tree: true}"),
        EDIT,
        Advice("guard/loss/verdict._by_policy git add", before_call("git add -A"), then="! git diff --cached --quiet"),
    ],
    "a checker that commits in a submodule": [
        "git init -q lib; cd lib; echo 1 > a; git add a; git commit -qm first",
        "git submodule -q add ./lib; git commit -qm lib",
        Advice(
            "checks/void._head_hints git -C",
            "check -- sh -c 'cd lib; echo 2 > a; git commit -qam sneaked; echo pass'",
            shows="sneaked",
        ),
    ],
    "snapshots": [
        EDIT,
        hear("snapshot"),
        "git checkout -q .",
        Advice("cli/snapshot.command restore", "", then=IS_EDITED),
        "git checkout -q .",
        Advice(
            "cli/restore.command restore",
            lambda stage: stage.ask("restore " + re.search(r"Snapshot (\S+)", stage.said)[1]),
            then=IS_AS_COMMITTED,
        ),
        Advice("store/snapshots.load snapshot --list", "restore nonsense", shows="all uncommitted work"),
        patched("guard.snapshot.MAX_IGNORED", 1),
        "echo data.bin >> .gitignore; echo precious > data.bin",
        Advice("guard/snapshot.everything snapshot git clean -fdx", "snapshot", shows="keeps"),
    ],
    "too large for a checkpoint": [
        policy("checkpoints: {max_size: 100KB}"),
        "head -c 300000 /dev/urandom > data.bin",
        Advice("guard/removals.refuse_too_large snapshot", before_call("rm data.bin")),
    ],
    "undo": [
        Advice("cli/undo._nothing_found undo --list", "undo", shows="No "),
        call(EDIT),
        Advice("cli/undo._report undo", "undo", then=IS_EDITED),
        "echo mine > notes",
        Advice("store/checkpoints/destroyed.notices undo", call("rm notes"), then="grep -q mine notes"),
        call(EDIT_AGAIN),
        "echo later > src/app.py",
        Advice("cli/undo._next_step undo --force --", undo_the_call, then=IS_EDITED),
    ],
    "undo in a sandbox": [
        "git branch spare",
        call("git branch -d spare; " + EDIT),
        Advice("cli/undo._next_step undo", sandboxed("undo"), then="git rev-parse -q --verify spare"),
    ],
    "deleted repository": [
        PUBLISH + "; " + EDIT,
        call("true"),
        before_call("touch x"),
        "rm -rf .git src",
        Advice("cli/undo._rebuild undo", "undo --diff", then=IS_EDITED),
        before_call("touch y"),
        "rm -rf .git README; mv ../origin.git ../away",
        hear("undo"),
        "mv ../away ../origin.git",
        Advice("store/checkpoints/rebuild.run undo", "", then="test -e README"),
        before_call("touch z"),
        "rm -rf .git",
        Advice("cli/undo._rebuild init", "undo", then="grep -q agentgate .git/hooks/pre-push"),
    ],
    "checks without a policy": [
        "printf 'test:\\n\\t@echo ran\\n' > Makefile; " + EDIT,
        Advice("cli/check._all_names check --exit-code -- make test", "check --all", shows="pass"),
        "printf '#!/bin/sh\\necho pass\\n' > review.sh; chmod +x review.sh",
        Advice("checks/spec.resolve check --", "check ./review.sh", shows="pass"),
        Advice("checks/spec.resolve check --", "check 'make test'", shows="pass"),
        Advice("checks/session.resume begin", "end nonsense --verdict README", more="> ../token", then=END),
        Advice(
            "checks/void.discard restore --diff", "check -- sh -c 'echo spoilt > src/app.py; echo pass'", shows="spoilt"
        ),
        Advice("checks/void.discard restore", "", then=IS_EDITED),
        patched("checks.void._take_snapshot", full_disk),
        Advice(
            "checks/copies.way_back restore",
            "check -- sh -c 'echo spoilt > src/app.py; echo pass'",
            then=IS_EDITED,
        ),
    ],
    "a check that a gate needs": [
        policy(TESTS % "test -e README"),
        EDIT,
        Advice("gates/verdicts._next_step check", "verify"),
        EDIT_AGAIN,
        Advice("harness/turns._briefing check", event("SessionStart", source="startup"), then=OPEN),
        "echo 'limit = 4' > src/app.py",
        do("check tests -- true"),
        Advice("gates/verdicts._run_all_needed check", "verify"),
    ],
    "nothing to approve yet": [
        LIMIT_TEST,
        policy(TESTS % "sh run.sh", ana=True),
        EDIT + "; echo true > tests/test_limit.sh",
        Advice("cli/approve._unrequested check", at_terminal("approve")),
    ],
    "a reviewer that changes its mind": [
        policy("checks: {review: {run: cat ../answer}}\ngates: {code: {paths: [src/], checks: [review]}}"),
        EDIT + "; echo fail > ../answer",
        do("check review"),
        "echo pass > ../answer",
        Advice("cli/check._unusable verify", "check review", shows="fail", code=1),
    ],
    "files that a check wrote": [
        policy(TESTS % "mkdir -p __snapshots__ && echo 1 > __snapshots__/a.snap"),
        EDIT,
        do("check tests"),
        "rm -r __snapshots__",
        Advice("gates/verdicts._validated check", "verify", then="test -e __snapshots__/a.snap"),
    ],
    "a check that is reported": [
        policy("checks: {judge: {external: true}}\ngates: {code: {paths: [src/], checks: [judge]}}"),
        EDIT,
        Advice("gates/verdicts._next_step begin", "verify", more="> ../token", then=f"{END} && {OPEN}"),
        EDIT_AGAIN,
        Advice("cli/check_plan._reported_verdict begin", "check judge", more="> ../token", then=f"{END} && {OPEN}"),
    ],
    "a check by a model": [
        policy("checks: {review: {agent: claude}}\ngates: {code: {paths: [src/], checks: [review]}}"),
        EDIT
        + "; mkdir ../bin; printf '#!/bin/sh\\ntouch %s/../started\\n' $PWD > ../bin/claude; chmod +x ../bin/claude",
        lambda stage: stage.monkeypatch.setenv("PATH", str(stage.path.parent / "bin"), os.pathsep),
        Advice(
            "cli/check_plan.without_models check",
            do("check", env={"PRE_COMMIT": "1"}),
            then="test -e ../started",
            code=3,
        ),
    ],
    "end of a turn": [
        LIMIT_TEST,
        policy(TESTS % "sh run.sh", ana=True),
        PROMPTED,
        call(EDIT_AGAIN),
        Advice("harness/turn_end._next_step check", STOPPED, then=OPEN),
        PROMPTED,
        call(EDIT + "; echo true > tests/test_limit.sh"),
        Advice("cli/check._unusable approve", "check", answer="yes", then=OPEN),
    ],
    "weakened tests": [
        LIMIT_TEST,
        policy(TESTS % "sh run.sh" + "done: {mode: advise}", ana=True),
        PROMPTED,
        call(EDIT + "; echo true > tests/test_limit.sh"),
        do("check"),
        Advice("harness/turn_end._summary approve", STOPPED, answer="yes", then=OPEN),
    ],
    "approvals": [
        policy(APPROVAL % "1, at: commit", ana=True),
        EDIT,
        Advice("cli/guard.command verify", "guard 'git commit -am x'", shows="code", code=1),
        Advice("gates/evaluate._approval_step approve", "verify", answer="yes"),
        "git add src",
        Advice("gates/evaluate._approval_step git add", "verify --staged", then=OPEN + " --staged"),
        EDIT_AGAIN,
        Advice("cli/request._show approve", "request", answer="yes", then=OPEN),
        Advice("cli/request._show request --wait", "", shows="ana"),
        Advice("cli/approve.command request --wait", as_agent("approve code"), shows="code"),
        Advice("cli/approve.command request --wait", "approve", shows="code"),
        "echo 'limit = 4' > src/app.py",
        Advice("cli/request._wait approve", waiting("request --wait", "A person runs"), answer="yes", then=OPEN),
        ends_with("ana"),
    ],
    "nobody answers": [
        policy(APPROVAL % "1, timeout: 1s", ana=True),
        EDIT,
        Advice("gates/evaluate._approval_step request --wait", "verify", shows="Waiting for the answer", code=1),
        EDIT_AGAIN,
        Advice(
            "cli/request._problem request --wait",
            lambda stage: stage.ask("request " + stage.ask("request").partition(":")[0]),
            shows="Waiting for the answer",
            code=1,
        ),
    ],
    "a costly command": [
        policy("gates: {render: {inputs: [src/], approvals: 1}}", ana=True),
        Advice(
            "cli/exec._judge approve",
            waiting("exec render --wait -- echo rendered", "to run:"),
            answer="yes",
            shows="render",
        ),
        ends_with("rendered"),
    ],
    "unattended": [
        policy("mode: unattended\n" + APPROVAL % 1, ana=True),
        EDIT,
        Advice("gates/collect._gather consent", "verify", then=OPEN),
    ],
    "too few people": [
        policy("checks: {tests: {run: 'true', verdict: exit-code}}\n" + APPROVAL % 2),
        new_key,
        EDIT,
        Advice("gates/evaluate._approval_step enroll NAME", "verify", more=BO_KEY, then=BO_IS_LISTED),
        UNLIST_BO,
        Advice(
            "api.sign enroll NAME --agent", raised(sign_from_python), more="--key ~/.ssh/key-of-bo", then=BO_IS_LISTED
        ),
        UNLIST_BO,
        Advice(
            "cli/enroll.command enroll",
            "enroll bo --github bo-gh",
            more=BO_KEY,
            then="grep -q ssh-ed .agentgate/policy.yaml",
        ),
    ],
    "a key that is not listed": [
        policy(APPROVAL % 1, ana=True),
        new_key,
        EDIT + "; rm ~/.ssh/agentgate_ana*",
        Advice("gates/signing.people_here enroll NAME", at_terminal("approve code"), more=BO_KEY, then=BO_IS_LISTED),
    ],
    "permissions": [
        policy("permissions: {ask: ['Bash(deploy *)', 'Bash(ship *)']}", ana=True),
        Advice("harness/permission_requests._ask approve", before_call("deploy it"), answer="yes", shows="deploy it"),
        Advice("harness/permission_requests._ask request --wait", "", shows="approved"),
        before_call("ship it"),
        Advice(
            "cli/screen/permission_question._ask permissions --revoke",
            at_terminal("approve", "always"),
            then="! agentgate permissions | grep -q ship",
        ),
    ],
    "git hooks": [
        policy(APPROVAL % "1, at: push", ana=True),
        PUBLISH,
        install_git_hooks,
        "cd ../origin.git; git update-ref refs/heads/main $(git commit-tree -p main -m theirs main^{tree})",
        "git config remote.origin.fetch +refs/heads/work:refs/remotes/origin/work  # as in a single-branch clone",
        Advice("gates/hook_scopes.require_fetched git fetch", shell("git push -f origin HEAD:main")),
        "git tag v1; git push -q origin v1; git commit -q --allow-empty -m more; git tag -f v1",
        Advice(
            "guard/push._forced_tag git push",
            before_call("git push -f origin v1"),
            then="git ls-remote origin v1 | grep -q $(git rev-parse HEAD)",
        ),
        "git push -qu origin work",
        Advice("ci/github/reruns git commit", lambda _: reruns._TOO_OLD, then="git log -1 origin/work | grep -q again"),
    ],
    "a merge that asks": [
        policy(APPROVAL % "1, at: commit", ana=True),
        f"git checkout -qb other; {EDIT}; git commit -qam edit; git checkout -q work",
        install_git_hooks,
        Advice(
            "cli/hook_questions.finish_merge git commit",
            lambda stage: stage.at_terminal(["git", "merge", "--no-ff", "--no-edit", "other"], "yes").text,
            then="git rev-parse HEAD^2",
        ),
    ],
    "a base that moved a file": [
        policy(APPROVAL % 1, ana=True),
        "echo more >> README; git commit -qam more",
        "git checkout -q main; git mv README src; git commit -qm move; git checkout -q work",
        Advice("gates/targets._of_paths git merge", "verify"),
    ],
    "init": [
        NO_AGENT_IS_INSTALLED,
        Advice("gates/formatting.nothing_enforced init", "verify", then=HAS_POLICY),
        Advice("cli/init.command init --harness claude", "init", then="test -e .claude/settings.json"),
        Advice("cli/init.command doctor", "", shows="fires"),
        policy(TESTS % "test -e README" + "done: {mode: advise}"),
        "echo '#!/bin/sh' > .git/hooks/pre-push",
        PROMPTED,
        call(EDIT),
        Advice("harness/gates.displaced_hooks_advice init", STOPPED, then="grep -q agentgate .git/hooks/pre-push"),
        Advice(
            "cli/uninstall.command uninstall", as_agent("uninstall"), then="! grep -qs agentgate .claude/settings.json"
        ),
    ],
    "doctor": [
        do("init --harness none"),
        "rm .git/hooks/pre-commit; mkdir ~/.gemini .gemini",
        Advice("install/diagnosis._git_hooks init", "doctor", then="test -e .git/hooks/pre-commit"),
        "rm .gemini/settings.json; git config --global core.hooksPath /dev/null",
        Advice("install/diagnosis._git_hooks git config", "doctor", then="! git config core.hooksPath"),
        Advice("install/diagnosis._init_command init --harness", "", then="test -e .gemini/settings.json"),
        "echo '# of an earlier release' >> .git/hooks/agentgate/pre-push",
        Advice("install/diagnosis._updates init", "doctor"),
    ],
    "init for a user": [
        NO_AGENT_IS_INSTALLED,
        Advice(
            "cli/init._init_user init --user --harness claude", "init --user", then="test -e ~/.claude/settings.json"
        ),
        Advice(
            "cli/uninstall.command uninstall --user",
            as_agent("uninstall --user"),
            then="! grep -qs agentgate ~/.claude/settings.json",
        ),
        "mkdir -p ~/.claude",
        Advice(
            "install/diagnosis.diagnose_user init --user",
            "doctor --user",
            then="grep -qs agentgate ~/.claude/settings.json",
        ),
        Advice("install/diagnosis.diagnose init", "doctor", then=HAS_POLICY),
        "rm -r .agentgate",
        Advice("cli/init._init_user init", "init --user --harness claude", then=HAS_POLICY),
    ],
    "the board": [
        lambda stage: Shop(stage).govern(),
        Advice("cli/run._nothing_ran item add TEXT", "run", shows="1"),
        Advice("items/board._required item list", "item show 9", shows="TEXT"),
        Advice("items/moving.move item show", "item move 1 todo", shows="Item 1: todo"),
        Advice("items/recording.read_verified item show", "item show 1 --step 9", shows="Item 1: todo"),
        do("item add Later --after 1"),
        Advice(
            "items/dependencies.blocker item edit --no-after", "run 2", then="! agentgate item show 2 | grep -qi after"
        ),
        Advice("items/moving._run_command run", "run 1 --from check", then=is_in("done")),
        Advice("items/moving.edit item add TEXT", "item edit 1 New", shows="3"),
        Advice("cli/item_report.print_details item show --step N", "item show 1", shows="The limit is raised"),
    ],
    "an empty board": [Advice("cli/item._list item add TEXT", "item list")],
    "moving to done": [
        shop(),
        new_key,
        Advice(
            "items/forcing.prepare enroll NAME",
            at_terminal("item force 1 --reason urgent"),
            more=BO_KEY,
            then=BO_IS_LISTED,
        ),
        UNLIST_BO,
        do("item move 1 needs-person"),
        Advice("items/moving._run_command item move", "item move 1 done", then=is_in("done")),
    ],
    "forcing": [
        shop(ana=True),
        Advice("items/moving.move item force", "item move 1 done", answer="yes", then=is_in("done")),
        Advice("items/forcing.prepare item show", at_terminal("item force 1 --reason urgent"), shows="Item 1: done"),
        do("item add Second"),
        Advice(
            "cli/item._force item force", as_agent("item force 2 --reason urgent"), answer="yes", then=is_in("done", 2)
        ),
    ],
    "changes from elsewhere": [
        shop(),
        Advice("items/board.__init__ item show", raised(change_a_stale_item), shows="Item 1: in-progress"),
        Advice("items/board._require_move run", raised(finish_without_proof), then=is_in("done")),
        edit_the_store,
        Advice("items/board._needing_person log --verify", "run 7", shows="entries"),
    ],
    "an item and its base": [
        shop(tries=1, without=["lead"]),
        "git branch agentgate",
        lambda stage: stage.shop.script(build=f"{EDIT}; cd {stage.path}; {EDIT_AGAIN}; git commit -qam theirs"),
        Advice("items/worktree.require_new_branch git branch", "run 1", then="git rev-parse -q --verify bo"),
        do("item move 1 todo"),
        hear("run 1"),
        enter_the_worktree,
        Advice("items/integration.integrate git merge", "", shows="CONFLICT", code=1),
    ],
    "a worktree that is kept": [
        shop(),
        scripts(build=SCRIPTS["build"] + "; echo .env > .gitignore; echo mine > .env"),
        Advice("items/loop.work_on git worktree", "run", then="test $(git worktree list | wc -l) = 1"),
    ],
    "an item that fails": [
        shop(tries=1, without=["lead"]),
        scripts(review=FAIL),
        Advice("items/job.hand_over in-review", "run", then=is_in("in-review")),
        Advice("items/moving.edit item move", "item edit 1 New"),
        do("item move 1 todo"),
        Advice("items/job.hand_over todo --reason NOTE", "run 1", then=is_in("todo")),
    ],
    "steps that fail": [
        shop(more="setup: 'echo no network; exit 1'"),
        Advice("items/steps.setup item show --step", "run", shows="no network"),
        do("item add Second"),
        do("item add Third"),
        do("item add Fourth"),
        do("run"),
        Advice("items/queue.__init__ run N", "run", shows="Item 4", code=1, fill=(("N", "4"),)),
        do("item add Fifth"),
        Advice("items/queue.__init__ item move N todo", "run", then=is_in("todo")),
    ],
    "a planner that fails": [
        shop(),
        scripts(plan="echo no idea; exit 1"),
        Advice("items/planning.plan item show --step", "run", shows="no idea"),
        do("item add Second"),
        do("item move 2 needs-person --reason wait"),
        Advice("cli/item_report.print_outcome item show", "run 2", shows="Item 2"),
    ],
    "an interrupted run": [
        shop(),
        scripts(build="exec sleep 60"),
        waiting("run", "building"),
        Advice("items/queue.run_one item show", "run 1", shows="Item 1: "),
        hear(interrupt),
        scripts(build=SCRIPTS["build"]),
        Advice("items/steps.__init__ run", "", then=is_in("done")),
    ],
    "a run that waits for a person": [
        shop("code: {paths: [src/], approvals: 1}", ana=True, budget=1),
        scripts(plan=costing(0.95) + SCRIPTS["plan"]),
        Advice("items/budget._ask approve", waiting("run", "a person runs"), answer="yes", shows="budget"),
        Advice("items/approving.ensure_approved approve", next_question, answer="yes", shows="src/app.py"),
        ends_with("done"),
    ],
}


@pytest.fixture(scope="module", autouse=True)
def everything_is_imported():
    """Or each fork would import it again."""
    for module in pkgutil.walk_packages(agentgate_hooks.__path__, "agentgate_hooks."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)


@pytest.fixture
def stage(repo, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    with tempfile.NamedTemporaryFile(dir="/tmp") as log:  # where a sandboxed command can write too
        yield (stage := Stage(repo.path, Path(log.name), monkeypatch))
    for process in stage.running:
        process.terminate()
        process.communicate()


@pytest.mark.parametrize("story", STORIES)
def test_the_advised_command_works(stage, story):
    for step in STORIES[story]:
        if isinstance(step, Advice):
            stage.follow(step)
        elif callable(step):
            step(stage)
        else:
            stage.sh(step)


def test_each_site_has_a_row():
    rows = {step.site for steps in STORIES.values() for step in steps if isinstance(step, Advice)}
    names = {site.name for site in advice.find()[0]}
    assert not names - rows, f"Add a row to STORIES for: {sorted(names - rows)}"
    assert not rows - names


def unknown_words(words):
    """Return the subcommands and options among these words that agentgate does not have."""
    command, words = app.agentgate, list(words[: words.index("--")] if "--" in words else words)
    while isinstance(command, click.Group) and words and words[0] != "--help":
        if not (command := command.get_command(click.Context(command), name := words.pop(0))):
            return [name]
    options = {"--help", *(name for it in command.params for name in (*it.opts, *it.secondary_opts))}
    return [word for word in words if word.startswith("--") and word not in options]


def test_each_command_that_is_mentioned_exists():
    assert unknown_words(["item", "mov"]) == ["mov"] and unknown_words(["undo", "--forse"]) == ["--forse"]
    _, mentions = advice.find()
    assert mentions
    assert [(place, words) for place, words in mentions if unknown_words(words)] == []
