"""Tell when a call has destroyed work that its agent did not make. An edit, a move or a stash destroys nothing."""

from __future__ import annotations

from agentgate_hooks import messages, state
from agentgate_hooks.git import blobs
from agentgate_hooks.git.location import locate
from agentgate_hooks.git.quick_history import QuickHistory
from agentgate_hooks.store.checkpoints import commits
from agentgate_hooks.store.checkpoints.work import is_git_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.store.checkpoints.journal import Change, Checkpoint, Journal

_MAX_COMPARED_FILES = 50
_MAX_NAMED = 5


def notices(journal: Journal, old: Checkpoint, new: Checkpoint, change: Change) -> list[str]:
    """Return the one line to say about a change, if there is any."""
    files = _files(journal, old, new, change)
    dropped = _commits(journal, old, new, change)
    removed = [path for path, (_, after) in change.files.items() if after is None and is_git_file(path)]
    dropped += [
        f"the repository {path.removesuffix('/.git/HEAD')}"
        for path in removed
        if path.endswith("/.git/HEAD") and old.files[path].maker != change.call.session
    ]
    if not files and not dropped:
        return []
    narrow = files if not (dropped or removed) and len(files) <= _MAX_NAMED else []
    command = messages.command("undo", change.call.id, *(f"./{path}" if path[0] == "-" else path for path in narrow))
    names = ", ".join(messages.truncate(files + dropped, _MAX_NAMED))
    line = (
        f"A {change.call.tool} call destroyed work that this agent did not make: {names}. To bring it back: {command}"
    )
    return [messages.printable(line)]


def _files(journal: Journal, old: Checkpoint, new: Checkpoint, change: Change) -> list[str]:
    if {oid for oid, _ in new.history.stashes} - {oid for oid, _ in old.history.stashes}:
        return []
    surviving = {file.oid for file in new.files.values()} | {after[1] for _, after in change.files.values() if after}
    found, compared = [], 0
    for path, (_, after) in sorted(change.files.items()):
        file = old.files.get(path)
        if is_git_file(path):
            continue
        if not file or not file.oid or file.oid in surviving or file.maker == change.call.session or not file.size:
            continue
        if after is None:
            if not _is_committed(journal, old, new, file.oid):
                found.append(path)
        elif path not in new.files and change.call.paths is None and old.head == new.head:  # back to HEAD's version
            found.append(path)
        elif compared < _MAX_COMPARED_FILES:
            compared += 1
            if _is_replaced(journal, file.oid, path):
                found.append(path)
    return found


def _is_committed(journal: Journal, old: Checkpoint, new: Checkpoint, oid: str) -> bool:
    """Return whether the call committed this content before the file went, as in `git commit -a; git switch main`."""
    return bool(new.history.tips() - old.history.tips()) and _git(journal).has_all([oid])


def _git(journal: Journal) -> QuickHistory:
    return QuickHistory(locate(journal.project.root), commits.SECONDS)


def _is_replaced(journal: Journal, oid: str, path: str) -> bool:
    """Return whether a text file has lost half its words or more."""
    blob = journal.blob(oid)
    before = blob.read() if blob and blob.size <= blobs.CHUNK else b""
    if not before.strip() or b"\0" in before:
        return False
    words = set(before.split())
    return (
        len(words.intersection(state.read_start(f"{journal.project.root}/{path}", 2 * blobs.CHUNK).split()))
        <= len(words) / 2
    )


def _commits(journal: Journal, old: Checkpoint, new: Checkpoint, change: Change) -> list[str]:
    """Name the stash entries and branches that went, unless the call put their content in the worktree."""
    if not (change.refs or change.dropped_stashes) or new.files.keys() - old.files.keys():
        return []

    def is_others(oid: str) -> bool:
        return oid in old.history.makers and old.history.makers[oid] != change.call.session

    found = [f"the stash entry `{text}`" for oid, text in change.dropped_stashes if is_others(oid) and not change.files]
    git, staying = _git(journal), new.history.tips() | set(new.history.remote_tips)
    for name, (before, after) in change.refs.items():
        if name == "HEAD" or not is_others(before):
            continue
        if git.has_all([before]):
            rewritten = after and git.has_more([after], [before])  # as by a commit, an amend or a rebase
            if rewritten or not git.has_more([before], staying):
                continue
        found.append(f"commits of {name.removeprefix('refs/heads/')}")
    return found
