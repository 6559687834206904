"""People with real keys, who answer on a real terminal, and the git hooks that they work behind."""

import fcntl
import functools
import os
import pty
import re
import select
import struct
import subprocess
import tempfile
import termios
import textwrap
import time
from pathlib import Path

from tests import preloaded
from tests.project import CHECKOUT, Ran

PROMPT = r"Type ([0-9a-f]{6}) to approve[^>]*> "


class Terminal:
    """A command on a terminal of its own. `screen` is all that it has shown."""

    def __init__(self, project, *argv, env=None, columns=100, rows=0):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        variables = {**os.environ, "TERM": "xterm", "NO_COLOR": "1", **(env or {})}
        self.process = preloaded.start_on_terminal([str(word) for word in argv], project.path, variables, slave)
        os.close(slave)
        self.shown, self.at = b"", 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)

    @property
    def screen(self):
        return self.shown.decode(errors="replace").replace("\r\n", "\n")

    def _read(self):
        assert select.select([self.master], [], [], 60)[0], f"It waits, having shown:\n{self.screen}"
        try:
            more = os.read(self.master, 65536)
        except OSError:  # how Linux says that the command has ended
            more = b""
        self.shown += more
        return more

    def maybe(self, pattern):
        """The next match in what is shown, or None if the command ends first."""
        while not (found := re.compile(pattern).search(self.screen, self.at)):
            if not self._read():
                return None
        self.at = found.end()
        return found

    def expect(self, pattern):
        found = self.maybe(pattern)
        assert found, f"It ended without {pattern!r}:\n{self.screen}"
        return found

    def type(self, line):
        os.write(self.master, f"{line}\n".encode())

    def answer(self, line=None):
        """Wait for the question, and type this, or the yes."""
        typed = self.expect(PROMPT)[1]
        self.type(typed if line is None else line)

    def finish(self):
        while self._read():
            pass
        assert not re.search(r'agentgate_hooks/\S+", line|a fault of its own', self.screen), self.screen
        return Ran(self.process.wait(), self.screen, "")


@functools.cache
def _key_pair(name, passphrase, file):
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder, file)
        subprocess.run(["ssh-keygen", "-qa1", "-ted25519", "-N", passphrase, "-C", name, "-f", key], check=True)
        return key.read_text(), Path(f"{key}.pub").read_text()


class Person:
    """A person or an agent, with a key in the scratch HOME."""

    def __init__(self, name, passphrase="", file=None):
        self.name, self.passphrase = name, passphrase
        self.key = Path.home() / ".ssh" / (file or f"key-of-{name}")
        self.key.parent.mkdir(exist_ok=True)
        private, public = _key_pair(name, passphrase, self.key.name)
        self.key.touch(0o600)
        self.key.write_text(private)
        Path(f"{self.key}.pub").write_text(public)
        self.public = " ".join(public.split()[:2])

    @property
    def entry(self):
        return f'{self.name}: {{keys: ["{self.public}"], email: {self.name}@example.com, github: {self.name}-gh}}'

    @property
    def identity(self):
        """The variables under which commits are theirs."""
        return {"GIT_AUTHOR_NAME": self.name.title() + " Smith", "GIT_AUTHOR_EMAIL": f"{self.name}@example.com"}

    def enroll(self, project, *more):
        unprotected = () if self.passphrase else ("--unprotected",)
        return project.agentgate("enroll", self.name, "--key", self.key, *unprotected, *more)

    def terminal(self, project, *arguments, **options):
        return Terminal(project, "agentgate", "approve", *arguments, "--key", self.key, **options)

    def attempt(self, project, *arguments, say=None, **options):
        """Run `approve`, and answer every question with `say`, or with a yes."""
        with self.terminal(project, *arguments, **options) as terminal:
            while found := terminal.maybe(f"{PROMPT}|Enter passphrase[^\n]*: "):
                terminal.type((found[1] if say is None else say) if found[1] else self.passphrase)
            return terminal.finish()

    def approve(self, project, *arguments, **options):
        ran = self.attempt(project, *arguments, **options)
        assert ran.code == 0 and "Nothing " not in ran.out, ran.out
        return ran

    def revoke(self, project, *arguments):
        ran = self.attempt(project, *arguments, "--revoke")
        assert ran.code == 0, ran.out
        return ran


def govern(project, rules, people=(), agents=(), branch="work"):
    """Commit a policy that lists these signers, then start a branch."""
    listed = {"people": people, "agents": agents}
    sections = [f"{key}:\n" + "".join(f"  {one.entry}\n" for one in some) for key, some in listed.items() if some]
    project.policy("version: 1\n" + "".join(sections) + textwrap.dedent(rules) + "\n")
    if branch:
        project.sh(f"git checkout -qb {branch}")


def gates(project, *arguments, **options):
    """The gates that `verify` reports, by name."""
    ran = project.agentgate("verify", "--json", *arguments, **options)
    assert ran.code == (0 if ran.json["ok"] else 1), ran.text
    return {gate["name"]: gate for gate in ran.json["gates"]}


def statuses(project, *arguments, **options):
    return {name: gate["status"] for name, gate in gates(project, *arguments, **options).items()}


def evidence_files(project):
    return sorted((project.path / ".agentgate" / "evidence").glob("*.json"))


def install_git_hooks(project):
    folder = Path(project.git.common_dir) / "hooks"
    folder.mkdir(exist_ok=True)
    for script in (CHECKOUT / "hooks").glob("[!.]*"):
        (folder / script.name).write_text(script.read_text().replace("@AGENTGATE@", preloaded.IN_SCRIPTS))
        (folder / script.name).chmod(0o755)


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return value
