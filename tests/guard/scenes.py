"""Repository states, and a label for a command that comes from really running it in a copy."""

import hashlib
import os
import shutil
import subprocess
import time

import pygit2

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
git repack -adqn; git -C ../up.git repack -adqn  # fewer files to copy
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
    """The blobs that some file, the index, a stash entry or a ref holds, as libgit2 finds them."""
    work = pygit2.Repository(top / "work")
    staged = {str(entry.id) for entry in work.index if entry.id in work}
    stored = staged | _reachable(work) | _reachable(pygit2.Repository(top / "up.git"))
    return (stored | set(map(blob, files(top / "work").values()))) - {blob(b"")}  # `add -N` stages an empty one


def _reachable(repository):
    heads = [repository, *(pygit2.Repository(f"{repository.path}worktrees/{it}") for it in repository.list_worktrees())]
    waiting = [one.head.target for one in heads if not one.head_is_unborn]
    waiting += [ref.target for ref in repository.references.objects if isinstance(ref.target, pygit2.Oid)]
    waiting += [entry.commit_id for entry in repository.listall_stashes()]
    found = {}
    while waiting:
        if (oid := waiting.pop()) not in found:
            found[oid] = one = repository[oid]
            if isinstance(one, pygit2.Commit):
                waiting += [one.tree_id, *one.parent_ids]
            elif isinstance(one, pygit2.Tree):
                waiting += [entry.id for entry in one]
            elif isinstance(one, pygit2.Tag):
                waiting.append(one.target)
    return {str(oid) for oid, one in found.items() if isinstance(one, pygit2.Blob)}


def copy(top, to):
    """A copy whose index is up to date with its files' new inodes."""
    shutil.rmtree(to, ignore_errors=True)
    subprocess.run(["cp", "-a", top, to], check=True)
    subprocess.run(["git", "-C", to / "work", "update-index", "-q", "--refresh"], check=True)
    return to


def decide(command, folder, **call):
    rules = policy.load(State(locate(str(folder))))
    decision = guard.judge(guard.ToolCall("Bash", str(folder), command, **call), rules, time.monotonic() + 60)
    said = f"{decision.refusal} {decision.advice}"
    assert "could not judge" not in said, said
    return decision
