"""The commits of a change, and what merging it would do. The cost follows the change, not the history."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgate_hooks.git import commit_graph, trees
from agentgate_hooks.git.process import GitError, config_options
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed, Entry

_NOBODY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "agentgate"), ("EMAIL", "agentgate@invalid"))
}


class Commit(NamedTuple):
    oid: str
    author: str
    """`Name <address>`."""
    message: str
    touched: dict[str, Entry | None]
    """Each file that it changed, as it left it. For a merge, those that differ from every parent."""


def commits(repo: Repo, tips: Sequence[str], since: Sequence[str], *paths: str) -> list[Commit]:
    """Return the commits that `tips` reach and `since` does not, newest first; with `paths`, those that touch them."""
    return repo.remembered(("commits", *tips, "^", *since, "--", *paths), lambda: _commits(repo, tips, since, paths))


def _commits(repo: Repo, tips: Sequence[str], since: Sequence[str], paths: Sequence[str]) -> list[Commit]:
    if not set(tips) - set(since):
        return []
    wanted = (*tips, *(f"^{oid}" for oid in since))
    layout = ("--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%an <%ae>%x00%B%x00")
    rows = repo.fields("rev-list", "--full-history", *layout, *wanted, "--", *paths)
    found = {
        oid.strip(): Commit(oid.strip(), author, message, {})
        for oid, author, message in zip(rows[::3], rows[1::3], rows[2::3], strict=True)
    }
    if not found:
        return []
    stdin = "".join(f"{oid}\n" for oid in found).encode()
    asked = ("diff-tree", "--stdin", "--root", "-r", "-c", *trees.RAW, "--", *paths)
    listing = iter(repo.without_index().fields(*asked, stdin=stdin))
    for field in listing:
        if not field.startswith(":"):
            touched = found[field].touched
            continue
        words, parents = field.lstrip(":").split(" "), field.count(":")
        touched[next(listing)] = Entry(words[parents], words[-2]) if int(words[parents]) else None
    return list(found.values())


def merge_bases(repo: Repo, base: str, parents: Sequence[str]) -> list[str]:
    """Return the merge bases of the base and a commit with these parents."""
    if base in parents:
        return [base]
    asked = ("merge-base", "--all", base, *parents)
    return repo.remembered(asked, lambda: repo.text(*asked, ok=(0, 1)).split()) if parents else []


def preload(repo: Repo, tips: Sequence[str], base: str) -> None:
    """Within `Repo.frozen`, read the commits, merge base and tree of each of many tips with the same few gits."""
    assert repo.batch and repo.batch.answers is not None
    graph, found = commit_graph.read(repo, tips, [base]), commits(repo, tips, [base])
    repo.objects(f"{oid}^{{{kind}}}" for oid in (base, *tips) for kind in ("commit", "tree"))
    position = {commit.oid: at for at, commit in enumerate(found)}
    for tip in tips:
        own, forks = commit_graph.walk(graph, tip)
        repo.batch.answers["commits", tip, "^", base, "--"] = [found[at] for at in sorted(position[oid] for oid in own)]
        if len(forks) == 1:  # of several, git has to find the best
            repo.batch.answers["merge-base", "--all", base, tip] = list(forks)


def is_ancestor(repo: Repo, older: str, newer: str) -> bool:
    """Return whether one commit is, or leads to, another. Both must exist."""
    status, _, errors = repo.start("merge-base", "--is-ancestor", older, newer).finish()
    if status not in (0, 1):
        raise GitError("git merge-base failed.", errors)
    return status == 0


def reachable(repo: Repo, tips: Iterable[str], excluding: Iterable[str] = ()) -> list[str]:
    """Return the commits that `tips` reach and `excluding` does not, newest first."""
    asked = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in excluding)])
    return repo.text("rev-list", "--stdin", stdin=os.fsencode(asked)).split() if asked else []


def first_parent_line(repo: Repo, tip: str, base: str) -> list[str]:
    """Return `tip` and its first parents, down to and including the first one that `base` reaches."""
    rows = repo.text("rev-list", "--first-parent", "--parents", tip, f"^{base}", "--").splitlines()
    return [tip, *(row.split()[1] for row in rows if " " in row)]


def subject(repo: Repo, commit: str) -> str:
    """Return the first line of a commit's message."""
    return repo.text("log", "-1", "--format=%s", commit, "--")


def next_author(repo: Repo) -> str:
    """Return `Name <address>` as a commit made now would have it, or an empty string if git knows nobody."""
    name, bracket, _ = repo.text("var", "GIT_AUTHOR_IDENT", ok=(0, 128)).rpartition(">")
    return name + bracket


def is_shallow(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.common_dir, "shallow"))


def pending_parents(repo: Repo) -> list[str]:
    """Return the parents that a commit made now would have."""
    head = repo.commit("HEAD")
    try:
        with open(os.path.join(repo.git_dir, "MERGE_HEAD"), "rb") as file:
            merged = re.findall("[0-9a-f]{40,64}", os.fsdecode(file.read()))
    except FileNotFoundError:
        merged = []
    return [head, *merged] if head else []


def trial_merge(private: Repo, base: str, tree: str, parents: Sequence[str]) -> list[Changed]:
    """Return what merging a tree with these parents would change on the base.

    It writes objects, so pass a private Repo.
    """
    lineage = [word for parent in parents for word in ("-p", parent)]
    commit = private.using(**_NOBODY).text("commit-tree", "--no-gpg-sign", "-m", "trial", *lineage, tree)
    settings = ("merge.renames=true", "merge.directoryRenames=true", "merge.renameLimit=0", "merge.renormalize=false")
    merge = ("merge-tree", "--write-tree", "--no-messages", "--name-only", "-z", base, commit)
    merged = private.fields(*config_options(*settings), *merge, ok=(0, 1))
    return trees.differences(private, base, merged[0])
