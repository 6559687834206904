"""In a large worktree a check's first scan asks git's file watcher. Its last comparison looks at every file."""

import os

import pytest

import agentgate_hooks
from agentgate_hooks.git import status


@pytest.fixture
def watched(repo, monkeypatch, file_watcher):
    """Return a function that runs a check, and gives its result and the paths that git first scanned (None: all)."""
    scans = []

    class Recorded(status.StatusScan):
        def __init__(self, index, *, by_stat=False, only=()):
            scans.append(only or None)
            super().__init__(index, by_stat=by_stat, only=only)

    monkeypatch.setattr("agentgate_hooks.worktree.scan.StatusScan", Recorded)
    monkeypatch.setattr("agentgate_hooks.worktree.rescan.StatusScan", Recorded)

    def check():
        scans.clear()
        with agentgate_hooks.checking(repo.path) as step:
            step.report("VERDICT: PASS")
        return step.result, scans[0] if scans else []

    return check


def tree_of(repo):
    return repo.sh("export GIT_INDEX_FILE=.git/copy; cp .git/index .git/copy; git add -A; git write-tree").strip()


def test_only_what_changed_is_scanned_and_the_tree_is_gits(repo, watched):
    config = (repo.path / ".git/config").read_text()
    assert watched()[1] is None
    assert watched()[1] is not None
    for edit in ("echo 2 > README; mkdir a; echo 1 > 'a/[x]'", "true", "mv a b; mv src lib", "rm -r b; mv lib src"):
        repo.sh(edit)
        result, only = watched()
        assert (result.outcome, result.tree_id) == ("pass", tree_of(repo))
        assert only is not None
    assert (repo.path / ".git/config").read_text() == config


def test_files_that_were_dirty_are_read_again_and_followed_when_they_change_kind(repo, watched):
    repo.sh("echo 1 > staged; git add staged; echo 2 > README; echo 1 > note")
    watched()
    watched()
    for edit in (
        "echo 3 > README; echo 2 > note",
        "rm README note; mkdir README note; echo 1 > README/a; echo 1 > note/a",
        "rm -r README note staged; git show HEAD:README > README; ln -s README note",
    ):
        repo.sh(edit)
        result, _ = watched()
        assert (result.outcome, result.tree_id) == ("pass", tree_of(repo))


def test_another_head_with_the_same_index_means_a_whole_scan(repo, watched):
    repo.sh("echo 1 > note; git add note; git commit -qm note")
    watched()
    repo.sh("git update-ref HEAD HEAD~")
    result, only = watched()
    assert (result.tree_id, only) == (tree_of(repo), None)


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
