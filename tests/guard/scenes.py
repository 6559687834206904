"""Repository states, and a label for a command that comes from really running it in a copy."""

import hashlib
import os
import shutil
import subprocess
import time

from agentgate_hooks import guard, policy
from agentgate_hooks.git.location import locate
from agentgate_hooks.state import State

HISTORY = """
git init -q --bare -b main --template= up.git; git init -q -b main --template= work; cd work
git remote add origin ../up.git
git config alias.undo 'checkout HEAD --'; git config alias.fresh '!git reset -q --hard && git clean -qfd'
git config alias.co checkout; git config alias.again co
mkdir -p lib/deep; printf 'secret.key\\nlocal/\\n' > .gitignore
for f in one two three 'with space' lib/core.py lib/deep/leaf.py; do echo "$f first" > "$f"; done
git add -A; git commit -qm first; git branch old
echo 'three second' > three; git commit -qam second
git checkout -qb other; echo other > memo; git add -A; git commit -qm other; git checkout -q main
git branch wip; git push -qu origin main other
"""
STATES = {
    "clean": "",
    "edited": "echo e1 > one; echo e2 > two; git add two; echo e3 > 'with space'; echo e4 > lib/core.py",
    "untracked": "echo u1 > memo; mkdir ideas local; echo u2 > ideas/plan; echo u3 > secret.key; echo u4 > local/db;"
    "echo u5 > lib/new.py",
    "stashed": "echo s1 > one; git stash -q; echo s2 > extra; git stash -qu",
    "ahead": "git checkout -q wip; echo a1 > added; git add -A; git commit -qm wip; git checkout -q main;"
    "echo a2 > three; git commit -qam ahead",
}
_HELD = """
git -C up.git rev-list --objects --all; cd work; git ls-files -s | cut -d' ' -f2
git rev-list --objects --all $(git rev-list -g refs/stash -- 2>/dev/null)
"""


def bash(script, folder, check=True, shell="bash"):
    done = subprocess.run(
        [shell, "-ec" if check else "-c", script],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=60,
    )
    assert not (check and done.returncode), done.stderr
    return os.fsdecode(done.stdout)


def files(folder):
    """The bytes of every file in a working tree."""
    found = {}
    for at, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (os.path.join(at, name) for name in names if name != ".git"):
            with open(path, "rb") as file:
                found[os.path.relpath(path, folder)] = file.read()
    return found


def blob(data):
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()


def held(top):
    """The blobs that some file, the index, a stash entry or a ref holds."""
    listing = f"{{ {_HELD} }} | cut -c-40 | git -C work cat-file --batch-check"
    stored = {row[:40] for row in bash(listing, top, check=False).splitlines() if " blob " in row}
    return (stored | set(map(blob, files(top / "work").values()))) - {blob(b"")}  # `add -N` stages an empty one


def copy(top, to):
    """A copy whose index is up to date with its files' new inodes."""
    shutil.rmtree(to, ignore_errors=True)
    bash(f"cp -a '{top}' '{to}'; git -C '{to}/work' status", top)
    return to


def decide(command, folder, **call):
    rules = policy.load(State(locate(str(folder))))
    decision = guard.judge(guard.ToolCall("Bash", str(folder), command, **call), rules, time.monotonic() + 60)
    said = f"{decision.refusal} {decision.advice}"
    assert "could not judge" not in said, said
    return decision
