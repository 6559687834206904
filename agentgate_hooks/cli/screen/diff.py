"""Changed files, as a person reads them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import chain

from agentgate_hooks.cli.screen import contents, page
from agentgate_hooks.cli.screen.contents import LineBudget
from agentgate_hooks.git import patches, trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed, Entry

_KINDS = {trees.FILE: "file", trees.EXECUTABLE: "executable file", trees.LINK: "symbolic link"}
_STYLES = {"+": "added", "-": "removed"}
_BATCH_SIZE = 500
_POINTER = b"version https://git-lfs"


def describe(file: Changed) -> str:
    old, new = (side and _KINDS.get(side.mode, "submodule") for side in (file.old, file.new))
    if not (old and new):
        return f"new {new}" if new else f"deleted {old}"
    return f"was a {old}, now a {new}".replace("a e", "an e") if old != new else "changed"


def lines(private: Repo, files: Sequence[Changed], budget: LineBudget) -> list[str]:
    """Return the diff. Once the page is full, the remaining files are only named."""
    shown: list[str] = []
    for start in range(0, len(files), _BATCH_SIZE):
        if budget.is_spent:
            named = [budget.formatter.quoted(" " * 5, " ", f"{file.path} ({describe(file)})") for file in files[start:]]
            return [*shown, *budget.omit_files(len(named)), *chain(*named)]
        shown += _batch(private, files[start : start + _BATCH_SIZE], budget)
    return shown


def _batch(private: Repo, files: Sequence[Changed], budget: LineBudget) -> list[str]:
    sizes = patches.sizes(private, [oid for file in files for oid in _blobs(file) if oid])
    blobs = private.objects(oid for oid, size in sizes.items() if budget.full or size <= contents.MAX_BYTES)
    notices = {file: _notice(file, sizes, blobs, budget) for file in files}
    readable = [file for file in files if not notices[file]]
    hunks = dict(zip(readable, patches.between(private, [_blobs(file) for file in readable]), strict=True))
    shown = []
    for file in files:
        texts = [blobs.get(oid, b"") for oid in _blobs(file) if oid]
        crlf = any(b"\n" in text for text in texts) and all(text.count(b"\n") == text.count(b"\r\n") for text in texts)
        about = describe(file) + (", CRLF" if crlf and file in hunks else "")
        shown += page.file_heading(budget.formatter, file.path, about, _counts(hunks.get(file)))
        shown += notices[file] or budget.rows(_rows(hunks[file], crlf))
        if any(side and side.mode == trees.SUBMODULE for side in (file.old, file.new)):
            shown += budget.omit(f"the submodule's files, from {_commit(file.old)} to {_commit(file.new)}")
        elif any(text.startswith(_POINTER) for text in texts):
            shown += budget.omit("the file that this Git LFS pointer stands for")
    return shown


def _counts(hunks: Sequence[str] | None) -> tuple[int, int] | None:
    signs = [line[0] for line in hunks or ()]
    return (signs.count("+"), signs.count("-")) if signs else None


def _blobs(file: Changed) -> tuple[str | None, str | None]:
    old, new = (side.oid if side and side.mode != trees.SUBMODULE else None for side in (file.old, file.new))
    return old, new


def _commit(side: Entry | None) -> str:
    return f"commit {side.oid}" if side and side.mode == trees.SUBMODULE else "none"


def _notice(file: Changed, sizes: Mapping[str, int], blobs: Mapping[str, bytes], budget: LineBudget) -> list[str]:
    """Return the lines that say why a file's diff is not shown; none if it is."""
    oids = [oid for oid in _blobs(file) if oid]
    if not set(oids) <= sizes.keys():
        return budget.omit("a version of this file is not on this machine")
    if not oids:
        return []
    if len(oids) == 2 and oids[0] == oids[1]:
        return budget.formatter.words("Its content is the same.")
    size_text = " to ".join(contents.size(sizes[oid]) for oid in oids)
    # The last is what the file will hold: text that replaces binary content must be seen.
    return budget.too_large(max(sizes[oid] for oid in oids)) or budget.binary(blobs[oids[-1]], size_text)


def _rows(hunks: Sequence[str], crlf: bool) -> list[tuple[str, str, str, str]]:
    bare = {sign: {"".join(line[1:].split()) for line in hunks if line[0] == sign} for sign in "+-"}
    exact = {sign: {line[1:] for line in hunks if line[0] == sign} for sign in "+-"}
    rows: list[tuple[str, str, str, str]] = []
    old = new = 0
    for line in hunks:
        sign, text = line[0], line[1:].removesuffix("\r") if crlf else line[1:]
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)", line.rstrip("\r")):
            old, new = int(header[1]), int(header[2])
            if rows or new > 1:
                rows.append((f"{'⋮':>5}", " ", header[3], "place"))
        elif sign == "\\":
            rows.append((" " * 5, "\\", text, "faint"))
        else:
            other = {"+": "-", "-": "+"}.get(sign)
            if other and "".join(text.split()) in bare[other] and line[1:] not in exact[other]:
                text = text.replace(" ", "·").replace("\t", "→\t")  # nothing but the spacing differs, so show it
            rows.append((f"{old if sign == '-' else new:>5}", sign, text, _STYLES.get(sign, "")))
            if sign != "+":
                old += 1
            if sign != "-":
                new += 1
    return rows
