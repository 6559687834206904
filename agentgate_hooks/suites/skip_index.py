"""Find the skip conditions in all of a tree's tests. That takes seconds in a large suite, so they are cached."""

from __future__ import annotations

import marshal
from collections.abc import Sequence
from contextlib import suppress

from agentgate_hooks import state
from agentgate_hooks.git import search, trees
from agentgate_hooks.suites import conventions, skips
from agentgate_hooks.suites.reader import Texts, TreeReader

_Index = dict[str, tuple[str, set[str]]]
"""By path, the id of a test file and the words of its skip conditions."""


def words_by_file(base: TreeReader, endings: Sequence[str], cache: str | None) -> dict[str, set[str]]:
    """Return the `skips.condition_words` of the test files with these endings. Only changed files are read again."""
    if not endings:
        return {}
    file = cache and state.cache_file(f"{cache}-{state.short_name(repr(endings))}", __file__)
    tree, (indexed_tree, index) = base.repo.resolve(f"{base.tree}^{{tree}}"), _load(file)
    if not tree or tree != indexed_tree:
        index = _updated(index, base, endings)
        if file:
            with suppress(OSError):
                state.write(file, marshal.dumps((tree, index)))
    return {path: words for path, (_, words) in index.items()}


def _load(file: str | None) -> tuple[str | None, _Index]:
    try:
        tree, index = marshal.loads((file and state.read(file)) or b"")
    except (OSError, EOFError, ValueError, TypeError):  # a missing or damaged cache only costs time
        return None, {}
    return tree, index


def _updated(index: _Index, base: TreeReader, endings: Sequence[str]) -> _Index:
    names = [f"*{word}*{ending}" for word in ("test", "spec") for ending in endings]
    found = search.stored_files_matching(base.repo, base.tree, skips.HINTS, names)
    tests = [path for path in found if conventions.is_test_file(path) or conventions.is_settings(path)]
    entries, known = trees.entries(base.repo, base.tree, tests), dict(index.values())
    new = {entries[path] for path in tests if entries[path].oid not in known}
    texts = Texts(base.repo, new)
    known.update((entry.oid, skips.condition_words(texts[entry])) for entry in new)
    return {path: (entries[path].oid, known[entries[path].oid]) for path in tests}
