"""Put back what git keeps: a whole repository, or committed versions of files."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from agentgate_hooks.git import index_file, refs, trees
from agentgate_hooks.git.commits import PLAIN_INDEX
from agentgate_hooks.git.process import GitError, GitProcess
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Entry


def init(root: str, object_format: str) -> None:
    GitProcess(root, ("init", "-q", f"--object-format={object_format}")).output()


def link_worktree(root: str, git_dir: str, common_dir: str, head: str) -> None:
    """Make a folder a linked worktree again. `git worktree add` would refuse one that holds files."""
    os.makedirs(git_dir, exist_ok=True)
    pointers = {
        f"{git_dir}/HEAD": head,
        f"{git_dir}/commondir": common_dir,
        f"{git_dir}/gitdir": f"{root}/.git",
        f"{root}/.git": f"gitdir: {git_dir}",
    }
    for path, line in pointers.items():
        if not os.path.exists(path):
            with open(path, "wb") as file:
                file.write(os.fsencode(f"{line}\n"))


def fetch_all(repo: Repo) -> str:
    """Fetch from every remote that answers, and return what git said."""
    return repo.using(GIT_TERMINAL_PROMPT="1").start("fetch", "-q", "--all", "--no-recurse-submodules").finish()[2]


def fill_index(repo: Repo, commit: str) -> None:
    repo.run("read-tree", commit)


def refresh_index(repo: Repo) -> None:
    """Note the files' status in the index, so that git need not read each again."""
    repo.start("update-index", "-q", "--refresh").finish()


def check_out(repo: Repo, entries: Mapping[str, Entry], scratch: str) -> None:
    """Write these files as a checkout would, with filters and line ends. The worktree's index is not touched."""
    index_file.write(scratch, entries, repo.object_format)
    try:
        repo.using(GIT_INDEX_FILE=scratch).run(*PLAIN_INDEX, "checkout-index", "--all", "--force")
    finally:
        os.unlink(scratch)


def surviving_files(repo: Repo, tree: str) -> Iterator[tuple[str, Entry]]:
    """Yield the files of a tree or commit that can be read although other objects are missing."""
    pending = [("", tree)]
    while pending:
        prefix, oid = pending.pop()
        try:
            children = trees.children(repo, [oid])[oid]
        except GitError:
            continue
        present = repo.lookup(entry.oid for entry in children.values())
        for name, entry in children.items():
            if entry.mode == trees.FOLDER:
                pending.append((f"{prefix}{name}/", entry.oid))
            elif entry.oid in present:
                yield prefix + name, entry


def delete_ref(repo: Repo, ref: str, expected: str) -> None:
    repo.run("update-ref", "--no-deref", "-d", ref, expected)


def add_stash_entry(repo: Repo, oid: str, message: str) -> None:
    if refs.tip(repo, "refs/stash") == oid:  # its reflog has expired, and git logs no update that changes nothing
        delete_ref(repo, "refs/stash", oid)
    refs.update(repo, "refs/stash", oid, message)


def check_out_missing(repo: Repo) -> None:
    """Write the files of the index that are absent. git reports those that exist, and leaves them alone."""
    repo.start("checkout-index", "--all", "--quiet").finish()
