"""`survives: clean-rebase`: whether a change differs from an earlier one only by the base's own edits.

It does if merging the base's edits into each earlier file gives, without a conflict, exactly the present file.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from agentgate_hooks import state
from agentgate_hooks.approvals import ids, statement
from agentgate_hooks.approvals.statement import Statement
from agentgate_hooks.gates.change import Change
from agentgate_hooks.gates.evidence_files import EvidenceFile
from agentgate_hooks.gates.facts import GateTarget
from agentgate_hooks.git import history, merge_file, trees
from agentgate_hooks.git.process import GitError
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed
from agentgate_hooks.worktree import tree

MAX_BYTES = 8 * 2**20
"""A larger file is carried only if the base left it alone."""


def candidates(target: GateTarget, signed_files: Sequence[EvidenceFile]) -> list[Statement]:
    """Return the gate's answers to other versions of the change that list all their files."""
    answers = (one.statement for one in signed_files if one.statement[:2] == (statement.CHANGE, target.gate.name))
    return [stated for stated in answers if stated.hash != target.id and ids.lists_all_files(stated)]


def with_earlier_versions(
    project: state.State, target: GateTarget, change: Change, signed_files: Sequence[EvidenceFile]
) -> GateTarget:
    """Add the ids that the change had before the base moved, and the approvals that carry over from them."""
    if not change.base:
        return target
    repo, tip, answers = change.repo, change.base.commit, candidates(target, signed_files)
    versions = {stated.hash: stated.files for stated in answers}
    earlier = [
        digest for digest, files in versions.items() if is_rebased(project, repo, change.start, files, target.files)
    ]
    # Against any other base, such as a branch of the author's, the old side of a file may hold the author's edits.
    bases = {stated.base for stated in answers if stated.hash in earlier and stated.base}
    genuine = {base for base in bases if repo.commit(base) and history.is_ancestor(repo, base, tip)}
    carried = {stated.digest for stated in answers if stated.hash in earlier and stated.base in genuine}
    return target._replace(earlier_ids=earlier, carried=carried)


def is_rebased(
    project: state.State, repo: Repo, start: str, earlier: Mapping[str, str], present: Mapping[str, str]
) -> bool:
    """Whether the `present` change, made on the commit `start`, is the `earlier` one with the base's edits.

    Both are as ids.describe gives them.
    """
    if not present.keys() <= earlier.keys():
        return False
    # A file drops out of the change when the base makes the same edit.
    in_base = trees.entries(repo, start, earlier.keys() - present.keys())
    for path, description in earlier.items():
        unchanged = Changed(path, in_base.get(path), in_base.get(path))
        now = ids.changed(path, present[path]) if path in present else unchanged
        if not _is_file_rebased(project, repo, ids.changed(path, description), now):
            return False
    return True


def _merges_whole(ancestor: object, approved: object, base: object, present: object) -> bool:
    """Return whether the present value is what a merge gives where at most one side changed it, or both did alike."""
    return (base in (ancestor, approved) and present == approved) or (approved == ancestor and present == base)


def _is_file_rebased(project: state.State, repo: Repo, before: Changed, now: Changed) -> bool:
    sides = (before.old, before.new, now.old, now.new)
    if _merges_whole(*sides):
        return True
    files = [side for side in sides if side and side.mode in (trees.FILE, trees.EXECUTABLE)]
    if len(files) < len(sides) or not _merges_whole(*(file.mode for file in files)):
        return False
    ancestor, approved, base, present = (file.oid for file in files)
    if _merges_whole(ancestor, approved, base, present):
        return True
    return base != ancestor and _is_text_rebased(project, repo, ancestor, approved, base, present)


def _is_text_rebased(project: state.State, repo: Repo, ancestor: str, approved: str, base: str, present: str) -> bool:
    old_base, new_base, result = (_blob(repo, oid) for oid in (ancestor, base, present))
    if old_base is None or new_base is None or result is None:
        return False
    with tree.scratch_folder(project) as scratch:
        # After a rebase, no other clone has the approved text. Undoing the base's edits gives it, as its id proves.
        text = merge_file.merge(repo, scratch, new_base, result, old_base)
        if text is None or trees.object_id("blob", text, repo.object_format) != approved:
            text = _blob(repo, approved)
        return text is not None and merge_file.merge(repo, scratch, old_base, text, new_base) == result


def _blob(repo: Repo, oid: str) -> bytes | None:
    """Return a blob's content, or None if it is too large or not here."""
    try:
        found = repo.lookup([oid]).get(oid)
    except GitError:  # a partial clone asked its remote, which lacks it too
        return None
    return repo.objects([oid])[oid] if found and found.size <= MAX_BYTES else None
