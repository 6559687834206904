"""Over random projects and random real commands: each is refused, or `undo` gives back exactly what was there."""

import os
import random

import pytest

NAMES = ["a", "b", "d/a", "d/e/b", "with space", ".env", "README", "src/app.py"]
MAKING = [
    "mkdir -p d/e; echo {n} > {p}",
    "mkdir -p d/e; echo {n} >> {p}",
    "mkdir -p d/e; echo {n} > {p}; chmod 600 {p}",
    "chmod +x {p}",
    "ln -sf nowhere{n} {p}",
    "git add {p}",
    "git add -A; git commit -qm {n}",
    "git stash -qu",
    "git checkout -qb topic{n}",
]
SWITCH = "git checkout -qf main"
DESTROYING = [
    "rm -f {p}",
    "rm -rf d src",
    "rm -rf d; echo {n} > d",
    "rm -f {p}; mkdir -p {p}; echo {n} > {p}/x",
    "mv {p} {q}",
    "cp {p} {q}",
    ": > {p}",
    "git reset -q --hard",
    "git reset -q --hard HEAD~",
    "git reset -q HEAD~",
    "git clean -qfdx",
    SWITCH,
    "git rm -qrf {p}",
    "git commit -qa --amend -m {n}",
    "git stash drop -q; git reflog expire --expire=now --all; git prune",
    "git checkout -qf main; git branch | grep topic | xargs git branch -qD",
    "git read-tree -u --reset HEAD",
]
GIT_STATE = "git ls-files -s; git symbolic-ref HEAD; git for-each-ref refs/heads; git stash list --format=%H"


def files_in(repo):
    found = {}
    for path in repo.path.rglob("*"):
        if ".git" in path.parts:
            continue
        if path.is_symlink():
            found[path] = os.readlink(path)
        elif path.is_file():
            found[path] = path.read_bytes(), path.stat().st_mode & 0o777
    return found


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_SEEDS", "5"))))
def test_each_command_is_refused_or_can_be_taken_back(repo, session_in, seed):
    chance, agent = random.Random(seed), session_in(repo, results=seed % 2)

    def line(choices):
        p, q = (f"'{name}'" for name in chance.sample(NAMES, 2))
        return chance.choice(choices).format(p=p, q=q, n=chance.randrange(10**6))

    repo.sh("echo .env >> .gitignore; git commit -qam ignore; git commit -qm more --allow-empty")
    for _ in range(5):
        repo.run("sh", "-c", "; ".join(line(MAKING) for _ in range(5)))
        before = files_in(repo), repo.attempt(GIT_STATE).out
        agent.prompt()
        command = line(DESTROYING)
        refusal = chance.choice([agent.shell, agent.script])(command)
        agent.send("Stop")
        after = files_in(repo), repo.attempt(GIT_STATE).out
        if after == before or (command == SWITCH and after[0] == before[0]):  # moving HEAD alone loses nothing
            continue
        assert not refusal
        repo.write("later", "a person's work")
        before[0][repo.path / "later"] = files_in(repo)[repo.path / "later"]
        ran = agent.undo()
        assert ran.code == 0, (command, ran.text)
        assert (files_in(repo), repo.attempt(GIT_STATE).out) == before, (command, ran.text)
        repo.sh("rm later")
