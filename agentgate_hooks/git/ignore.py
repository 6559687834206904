"""Ask git what its ignore rules say."""

from __future__ import annotations

from collections.abc import Collection

from agentgate_hooks.git.process import joined
from agentgate_hooks.git.repo import Repo


def ignored(repo: Repo, paths: Collection[str], *, tracked_too: bool = False) -> set[str]:
    """Return those of these paths, which need not exist, that git ignores.

    git refuses a path that lies behind a symbolic link. Such a path counts as not ignored.
    """
    found: set[str] = set()
    pending = list(paths)
    options = ["--no-index"] if tracked_too else []
    while pending:
        asked = joined([f"./{path}" for path in pending])
        flushing = repo.using(GIT_FLUSH="1")
        rows = flushing.fields("check-ignore", *options, "-znv", "--stdin", stdin=asked, ok=(0, 1, 128))
        patterns = rows[2::4]
        found.update(path for path, rule in zip(pending, patterns, strict=False) if rule and not rule.startswith("!"))
        refused = pending[len(patterns) : len(patterns) + 1]
        pending = pending[len(patterns) + 1 :]
        if refused:  # so would the rest of its folder be
            pending = [path for path in pending if path.rpartition("/")[0] != refused[0].rpartition("/")[0]]
    return found
