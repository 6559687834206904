import pytest

from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.location import locate
from agentgate_hooks.messages import Problem


def test_the_order_of_bases(repo):
    found = []
    for step in (
        "git branch -m work",
        "git branch master",
        "git update-ref refs/remotes/origin/main HEAD",
        "git update-ref refs/remotes/origin/a/b HEAD;git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/a/b",
        "git config agentgate.base work",
    ):
        repo.sh(step)
        base = find_base(repo.git)
        found.append(base and base.branch)
    assert found == [None, "master", "main", "a/b", "work"]


def test_a_tag_does_not_shadow_a_branch(repo):
    main = repo.sh("git rev-parse HEAD")
    repo.sh("git checkout -qb work; git commit -qm x --allow-empty; git tag main")
    assert find_base(repo.git).commit == find_base(repo.git, "main").commit == main


def test_a_base_that_is_not_there_is_an_error(repo):
    with pytest.raises(Problem, match="not a branch or commit"):
        find_base(repo.git, "--all")


@pytest.mark.parametrize("where", ["src", "../linked/src"])
def test_locating_without_a_process_agrees_with_git(repo, where):
    repo.sh("git worktree add -q ../linked")
    expected = repo.sh("git rev-parse --path-format=absolute --show-toplevel --git-dir --git-common-dir", cwd=where)
    assert list(vars(locate(str(repo.path / where))).values()) == expected.split("\n")
