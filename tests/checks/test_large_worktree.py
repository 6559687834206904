"""In a large worktree a check's first scan asks git's file watcher. Its last comparison looks at every file."""

import os

import pytest

import agentgate_hooks
from agentgate_hooks.git import status


@pytest.fixture
def watched(repo, monkeypatch, file_watcher):
    """Return a function that runs a check, and gives its result and the paths that its first scan was limited to."""
    scans = []

    class Recorded(status.StatusScan):
        def __init__(self, index, *, by_stat=False, only=None):
            scans.append(only)
            super().__init__(index, by_stat=by_stat, only=only)

    monkeypatch.setattr("agentgate_hooks.worktree.scan.StatusScan", Recorded)

    def check():
        scans.clear()
        with agentgate_hooks.checking(repo.path) as step:
            step.report("VERDICT: PASS")
        return step.result, scans[0]

    return check


def tree_of(repo):
    return repo.sh("export GIT_INDEX_FILE=.git/copy; cp .git/index .git/copy; git add -A; git write-tree").strip()


def test_only_what_changed_or_was_dirty_is_scanned_and_the_tree_is_gits(repo, watched):
    config = (repo.path / ".git/config").read_text()
    assert watched()[1] is None
    assert watched()[1] is not None
    for edit in ("echo 2 > README; mkdir a; echo 1 > 'a/[x]'", "true", "mv a b; mv src lib", "rm -r b; mv lib src"):
        repo.sh(edit)
        result, only = watched()
        assert (result.outcome, result.tree_id, "README" in only) == ("pass", tree_of(repo), True)
    assert (repo.path / ".git/config").read_text() == config


@pytest.mark.parametrize(
    "edit", ["echo note >> .gitignore", "mkdir .git/info; echo note > .git/info/exclude", "git add note"]
)
def test_other_ignore_rules_or_another_index_mean_a_whole_scan(repo, watched, edit):
    repo.sh("echo 1 > note")
    watched()
    repo.sh(edit)
    result, only = watched()
    assert (result.tree_id, only) == (tree_of(repo), None)


@pytest.mark.parametrize("index_time", ["200001010000", "209901010000"], ids=["old", "racy"])
def test_a_change_that_the_watcher_misses_gives_no_wrong_pass(repo, watched, tmp_path, index_time):
    os.link(repo.path / "README", tmp_path / "outside")
    repo.sh(f"git status; touch -t {index_time} .git/index")
    watched()
    (tmp_path / "outside").write_text("written through a link that is not watched")
    result, _ = watched()
    assert result.outcome == "void" or result.tree_id == tree_of(repo)
    result, _ = watched()
    assert (result.outcome, result.tree_id) == ("pass", tree_of(repo))
