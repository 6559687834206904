"""What every benchmark shares: scratch repositories, the peers, and timing whole processes in turns."""

import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

CACHE = Path(__file__).parent.parent / ".cache" / "bench"
SMALL, LARGE = 5_000, 80_000
_ONE_HOOK = """repos:
- repo: local
  hooks:
  - {id: one, name: one, entry: '%s', language: system, always_run: true, pass_filenames: false}
"""


class Command(NamedTuple):
    argv: list
    cwd: Path
    stdin: bytes = b""
    code: int = 0
    """The exit status that shows the command did its job."""
    env: dict | None = None


class Timing(NamedTuple):
    ms: float
    megabytes: float


class Bench:
    def __init__(self, folder):
        self.folder, self.missed, self._trees = folder, [], {}
        (folder / "home").mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "home"),
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            **{f"GIT_{who}_NAME": "Dev" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "dev@example.com" for who in ("AUTHOR", "COMMITTER")},
        }
        self.sh("git config --global gc.auto 0; git config --global init.defaultBranch main", folder)

    def machine(self):
        git = self.sh("git --version", self.folder)
        system = f"{platform.system()} {platform.machine()}"
        return f"{system}, {os.cpu_count()} cores, Python {platform.python_version()}, {git}"

    def sh(self, script, cwd):
        done = subprocess.run(["bash", "-ec", script], cwd=cwd, env=self.env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"Set-up failed: {script}\n{done.stderr}")
        return done.stdout.strip()

    def repository(self, files):
        """A clean repository on `main` with about this many files. Callers share it, so each finds it reset.

        The large one holds the source tree that BENCH_TREE names, such as Linux's; otherwise the files are made up.
        Call `settle` before timing anything that reads the working tree.
        """
        if files not in self._trees:
            path = self.folder / f"repo-{files}"
            if files == LARGE and os.environ.get("BENCH_TREE"):
                shutil.copytree(os.environ["BENCH_TREE"], path, symlinks=True, ignore=shutil.ignore_patterns(".git"))
                # Debian's linux-source ignores everything at its top level.
                self.sh(r"[ ! -f .gitignore ] || sed -i.bak '\,^/\*$,d' .gitignore; rm -f .gitignore.bak", path)
            else:
                _make_up(path, files)
            self.sh("git init -q; git -c core.compression=0 add -Af; git commit -qm tree", path)
            commit = self.sh("git repack -qd --window=0; git rev-parse HEAD", path)
            self._trees[files] = path, commit
        path, commit = self._trees[files]
        self.sh(f"git checkout -qfB main {commit}; git clean -qffdx; rm -rf .git/agentgate .git/hooks/*", path)
        self.sh("rm -rf ~/.local/state/agentgate/store-*", path)
        self.sh("git for-each-ref --format='delete %(refname)' | grep -v '/main$' | git update-ref --stdin", path)
        return path

    def settle(self, path):
        """Let the index age, as it has in real use: git reads every file that is as new as its index."""
        time.sleep(1.2)
        self.sh("git update-index -q --really-refresh --force-write-index || true", path)
        time.sleep(1.2)

    @contextmanager
    def file_watcher(self, path):
        """Run git's file watcher here, and give the variables that select that git. None if there is no such git.

        BENCH_WATCHER_GIT names a git that has a file watcher, if the one on PATH has none.
        """
        git = os.environ.get("BENCH_WATCHER_GIT") or shutil.which("git")

        def watcher(verb):
            return subprocess.run([git, "fsmonitor--daemon", verb], cwd=path, env=self.env, capture_output=True)

        watcher("start")
        if watcher("status").returncode:
            print("  This git has no file watcher.")
            yield None
            return
        try:
            yield {"PATH": os.pathsep.join([os.path.dirname(git), self.env["PATH"]])}
        finally:
            watcher("stop")

    def gits(self, what, command, most):
        """Print how many gits a command starts."""
        trace = self.folder / "trace"
        trace.write_bytes(b"")
        self._once(command._replace(env={**(command.env or {}), "GIT_TRACE": str(trace)}))
        self.figure(what, trace.read_bytes().count(b"trace: built-in: git"), "gits", most)

    def pre_commit(self, path, entry="true"):
        """`pre-commit run` with one hook, which by default does nothing."""
        config = self.folder / f"{entry}.yaml"
        config.write_text(_ONE_HOOK % entry)
        return Command(["pre-commit", "run", "--config", str(config)], path)

    def python_peer(self, requirement, program):
        folder = CACHE / program
        if not (folder / "bin" / program).exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run([folder / "bin" / "pip", "install", "-q", requirement], check=True, capture_output=True)
        return str(folder / "bin" / program)

    def npm_peer(self, package, program):
        path = CACHE / "npm" / "node_modules" / ".bin" / program
        if not path.exists():
            subprocess.run(
                ["npm", "install", "--silent", "--ignore-scripts", "--prefix", CACHE / "npm", package], check=True
            )
        return str(path)

    def time(self, *commands, runs=15, warm=2, before=lambda: None):
        """The median time and peak memory of each command. They take turns, so a busy moment falls on all alike.

        `before` is called ahead of each run, and is not timed.
        """

        def once(command):
            before()
            return self._once(command)

        rounds = [[once(command) for command in commands] for _ in range(warm + runs)][warm:]
        columns = zip(*rounds, strict=True)
        return [Timing(statistics.median(t.ms for t in column), max(t.megabytes for t in column)) for column in columns]

    def _once(self, command):
        (self.folder / "stdin").write_bytes(command.stdin)
        with open(self.folder / "stdin", "rb") as stdin, open(self.folder / "output", "wb") as output:
            env = {**self.env, **(command.env or {})}
            began = time.perf_counter()
            child = subprocess.Popen(command.argv, cwd=command.cwd, env=env, stdin=stdin, stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
            took = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != command.code:
            sys.exit(f"{command.argv} exited with {child.returncode}:\n{(self.folder / 'output').read_text()[-2000:]}")
        return Timing(took * 1000, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))

    def ratio(self, what, ours, peer, peer_name, most=None):
        """Print one comparison of two Timings. `most` is the target for the ratio."""
        self.figure(what, ours.ms / peer.ms, f"x {peer_name} ({ours.ms:,.1f} ms against {peer.ms:,.1f})", most)

    def figure(self, what, value, unit, most=None):
        verdict = "" if most is None else f"  [target {most:.3g}: {'met' if value <= most else 'MISSED'}]"
        if most is not None and value > most:
            self.missed.append(what)
        print(f"  {what}: {value:.3g} {unit}{verdict}", flush=True)


def _make_up(path, files):
    chance = random.Random(files)
    for number in range(files):
        folder = path / f"part{number // 2000}" / f"area{number // 200 % 10}" / f"unit{number // 16 % 13}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file{number}.c").write_text(f"int value_{number} = {number};\n" * chance.randrange(1, 1200))
