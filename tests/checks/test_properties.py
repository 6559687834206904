"""Over random trees and edits: the tree id is git's and pygit2's, and void means that bytes differ."""

import os
import shutil
import stat
import tempfile
import time

import pygit2
from hypothesis import given, settings
from hypothesis import strategies as st

import agentgate_hooks
from agentgate_hooks.git import trees
from agentgate_hooks.worktree import tree
from tests.project import Project

paths = st.sampled_from(["a", "a.b", "a/b", "a/c/d", "a-b", "é x", "d/e", "d/f", "x.log", "line\nbreak"])
contents = st.sampled_from([b"", b"one\n", b"two\n", b"one\r\n", b"a\r\nb\n", b"a\nb\r\n", b"\0\xff"])
edits = st.tuples(st.sampled_from(["write", "write", "remove", "chmod", "link", "touch"]), paths, contents)
steps = st.lists(
    edits | st.sampled_from(["git add -A", "git add -AN", "git add -A; git commit -qm x --allow-empty"]), max_size=10
)


def apply(root, action, name, content):
    path = root / name
    blocked = any(parent.is_symlink() or parent.is_file() for parent in path.parents if root in parent.parents)
    if blocked:
        return
    if action in ("remove", "link") or (action == "write" and (path.is_symlink() or path.is_dir())):
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
    if action in ("write", "link"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content) if action == "write" else path.symlink_to(f"nowhere{len(content)}")
    elif path.is_file() and not path.is_symlink():
        path.chmod(path.stat().st_mode ^ 0o111) if action == "chmod" else path.touch()


def on_disk(root):
    found = {}
    for path in root.rglob("*"):
        name = str(path.relative_to(root))
        if path.is_symlink():
            found[name] = os.readlink(path)
        elif path.is_file() and not name.startswith(".git/"):
            found[name] = path.read_bytes(), path.stat().st_mode & stat.S_IXUSR
    return {name: content for name, content in found.items() if not name.endswith(".log")}


def prepare(folder, history, autocrlf):
    project = Project(folder)
    project.sh(f"git init -q --template= .; git config core.autocrlf {autocrlf}; echo '*.log' > .gitignore")
    for step in history:
        project.sh(step) if isinstance(step, str) else apply(project.path, *step)
    return project


def examine(project, meddling, autocrlf):
    before = on_disk(project.path)
    known = set(
        project.sh("git ls-files -z; ! git rev-parse -q --verify HEAD >&2 || git ls-tree -rz --name-only HEAD").split(
            "\0"
        )
    )
    by_git = project.sh(
        "export GIT_INDEX_FILE=.git/other; cp -p .git/index .git/other || true; git add -A; git write-tree"
    )
    if autocrlf == "false":  # libgit2 converts line ends by other rules
        index = pygit2.Repository(project.path).index
        index.add_all()
        assert str(index.write_tree()) == by_git

    glanced = tree.working_tree(project.git, project.state)
    assert glanced.tree_id == by_git
    for head, files in glanced.since.items():
        assert sorted(files) == sorted(trees.differences(glanced.repo, head, by_git))

    with agentgate_hooks.checking(project.path) as step:
        for edit in meddling:
            apply(project.path, *edit)
        step.report("pass")

    after = on_disk(project.path)
    differing = {name for name in {*before, *known} if before.get(name) != after.get(name)}
    assert step.result.tree_id == by_git
    assert {change.path for change in step.result.changed} == differing
    assert step.result.outcome == ("void" if differing else "pass")
    if differing:
        assert project.agentgate("restore", step.result.snapshot).code == 0
        restored = on_disk(project.path)
        assert {name: restored.get(name) for name in differing} == {name: before.get(name) for name in differing}


def test_tree_id_and_voiding_agree_with_independent_references(tmp_path):
    waiting = []

    @settings(max_examples=50)
    @given(steps, st.lists(edits, max_size=4), st.sampled_from(["false", "false", "true"]))
    def on_new_files(history, meddling, autocrlf):
        examine(prepare(tempfile.mkdtemp(dir=tmp_path), history, autocrlf), meddling, autocrlf)
        waiting.append((prepare(tempfile.mkdtemp(dir=tmp_path), history, autocrlf), meddling, autocrlf))

    on_new_files()
    time.sleep(1.15)  # the same cases again, with an index old enough to vouch for its files
    for project, meddling, autocrlf in waiting:
        project.sh("git status")
        examine(project, meddling, autocrlf)
    assert len(waiting) >= 50
