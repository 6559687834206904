"""`agentgate verify` of a 100-file change with two approvals, beside 1,000 old evidence files."""

import hashlib
import subprocess

from agentgate_hooks import record
from agentgate_hooks.approvals import ids, statement
from agentgate_hooks.git import repo, trees
from benchmarks.measure import LARGE, SMALL, Command

PEOPLE = ("ana", "bo")
OLD_FILES, LONG_HISTORY = 1_000, 50_000


def govern(bench, path):
    keys = {}
    for name in PEOPLE:
        bench.sh(f"rm -f {name} {name}.pub; ssh-keygen -q -t ed25519 -N '' -f {name}", bench.folder)
        keys[name] = (bench.folder / f"{name}.pub").read_text().strip()
    (path / ".agentgate" / "evidence").mkdir(parents=True)
    people = "".join(f'  {name}: {{keys: ["{key}"]}}\n' for name, key in keys.items())
    (path / ".agentgate" / "policy.yaml").write_text(
        f'people:\n{people}gates:\n  c: {{paths: ["*.c"], approvals: 2}}\n'
    )
    for number in range(OLD_FILES):
        files = {f"old/{number}-{at}.c": f"absent -> 100644 {hashlib.sha1(b'%d' % at).hexdigest()}" for at in range(5)}
        approve(bench, path, "ana", files, "")
    bench.sh("git add -Af .agentgate; git commit -qm policy", path)


def approve(bench, path, name, files, base):
    digest = ids.of_files(statement.CHANGE, files)
    said = statement.Statement(
        statement.CHANGE, "c", digest, name, "approve", record.timestamp(), files=files, base=base
    )
    (path / said.path).write_bytes(statement.sign(said, str(bench.folder / name)).encode())


def change(bench, path):
    base = bench.sh("git rev-parse main", path)
    bench.sh(
        r"""
        git checkout -qB work main
        git ls-files '*.c' | awk 'NR % 40 == 0' | head -100 | while read -r name; do echo '/* edit */' >> "$name"; done
        git commit -qam work
        """,
        path,
    )
    files = ids.describe(trees.differences(repo.require(str(path)), base, "work"))
    assert len(files) == 100
    for name in PEOPLE:
        approve(bench, path, name, files, base)
    bench.sh("git add -Af .agentgate; git commit -qm approvals", path)
    bench.settle(path)


def lengthen(bench, path):
    """The same trees again, on a base with a long history."""
    commit = "commit refs/heads/long\ncommitter Dev <dev@example.com> {} +0000\ndata 0\n"
    first = f"{commit.format(10**9)}from {bench.sh('git rev-parse main', path)}\n"
    stream = first + "".join(commit.format(10**9 + number) for number in range(LONG_HISTORY))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=path, env=bench.env, input=stream.encode(), check=True)
    bench.sh("git checkout -q long; git branch -f main; git checkout -q main; git branch -qD long", path)
    change(bench, path)


def run(bench):
    small = bench.pre_commit(bench.repository(SMALL))
    bench.settle(small.cwd)
    govern(bench, path := bench.repository(LARGE))
    change(bench, path)
    forms = {"verify": [], "verify --staged": ["--staged"], "verify --head HEAD": ["--head", "HEAD"]}
    commands = [Command(["agentgate", "verify", *options], path) for options in forms.values()]
    *short, status, peer = bench.time(*commands, Command(["git", "--no-optional-locks", "status", "-s"], path), small)
    for name, ours in zip(forms, short, strict=True):
        bench.ratio(f"{name}, 80,000 files", ours, peer, "pre-commit run on 5,000 files", most=1.5)
    bench.ratio("verify, 80,000 files", short[0], status, "git status, the least that reading them can cost")
    bench.gits("verify", commands[0], most=15)

    bench.sh("git reset -q main", path)
    bench.settle(path)
    unsaved, beside = bench.time(commands[0], small)
    bench.ratio("verify, none of the change committed", unsaved, beside, "pre-commit run on 5,000 files", most=1.5)
    bench.sh("git reset -q --hard; git clean -qfd", path)

    lengthen(bench, path)
    long, again = bench.time(commands[-1], small)
    # Each against the peer's time in the same minute, so that a busy machine does not read as growth.
    growth = (long.ms / again.ms) / (short[-1].ms / peer.ms)
    bench.figure(f"verify --head HEAD, {LONG_HISTORY:,} more commits", growth, "x its time before", most=1.2)
    bench.sh("git checkout -q main; git branch -qD work", path)
