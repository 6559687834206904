"""The files behind a content id: a gate's inputs, and every local file that they reference, read from disk."""

from __future__ import annotations

import glob
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from agentgate_hooks import policy
from agentgate_hooks.approvals import references
from agentgate_hooks.approvals.ids import ABSENT
from agentgate_hooks.git.trees import EXECUTABLE, FILE
from agentgate_hooks.messages import Problem

MAX_FILES, MAX_DEPTH = 100_000, 200
MAX_BYTES, MAX_TEXT = 64 * 2**30, 64 * 2**20
"""For any one file, and for one whose references are followed."""
_ENDINGS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json")
_INDEXES = ("index.html", "index.htm", "index.md", "README.md")


class _Wanted(NamedTuple):
    path: str
    page: str = ""
    """The folder of the page that led here: a script's `fetch` starts from it, not from the script."""


def describe(root: str, inputs: Sequence[str]) -> dict[str, str]:
    """Describe each file as `MODE SHA-256`, or `absent`. The inputs come first, then what they lead to."""
    files: dict[str, str] = {}
    queue = [_Wanted(path, os.path.dirname(path)) for given in inputs for path in _expanded(root, given)]
    seen = set(queue)
    for path, page in queue:
        files[os.path.relpath(path, root)], addresses = _read(path)
        for target in sorted({target for found in addresses for target in _targets(root, path, page, found)}):
            wanted = _Wanted(target, os.path.dirname(target) if re.search(r"\.x?html?$", target) else page)
            if wanted not in seen:
                seen.add(wanted)
                queue.append(wanted)
        _limit(len(queue))
    return files


def _limit(number: int) -> None:
    if number > MAX_FILES:
        raise Problem(f"A gate's inputs lead to more than {MAX_FILES:,} files.", (), "Name fewer inputs.")


def _expanded(root: str, given: str) -> list[str]:
    """Return the files that one input names: a file, a folder or a pattern. For none, return its own path."""
    path = os.path.normpath(os.path.join(root, given))
    try:
        matches = [] if os.path.lexists(path) else glob.glob(os.path.join(glob.escape(root), given), recursive=True)
    except RecursionError:
        raise _too_deep(given) from None
    if any(match.count(os.sep) - path.count(os.sep) > MAX_DEPTH for match in matches):
        raise _too_deep(given)
    found: list[str] = []
    for match in sorted(matches) or [path]:
        for file in _files_under(match, (), given):
            if not policy.is_evidence(os.path.relpath(file, root)):
                found.append(file)
            _limit(len(found))
    return found or [path]


def _files_under(path: str, ancestors: tuple[str, ...], given: str) -> Iterator[str]:
    """Yield a file, or all that a folder holds. Links are followed, except back to one of the `ancestors`."""
    if not os.path.isdir(path):
        yield path
    elif len(ancestors) > MAX_DEPTH:
        raise _too_deep(given)
    elif (real := os.path.realpath(path)) not in ancestors:
        for name in sorted(set(os.listdir(path)) - {".git"}):
            yield from _files_under(os.path.join(path, name), (*ancestors, real), given)


def _too_deep(given: str) -> Problem:
    headline = f"A gate's input has folders nested more than {MAX_DEPTH} deep."
    return Problem(headline, [given], "Remove those folders, or name inputs that leave them out.")


def _read(path: str) -> tuple[str, set[references.Reference]]:
    """Return a file's description, and the references in it."""
    if not os.path.isfile(path):
        return ABSENT, set()
    digest, addresses = hashlib.sha256(), set()
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size > MAX_BYTES:
            raise Problem(f"A gate's input is larger than {MAX_BYTES >> 30} GB.", [path], "Name inputs without it.")
        if status.st_size > MAX_TEXT and references.can_refer(path):
            raise Problem(
                f"A file is too large to follow its references: over {MAX_TEXT >> 20} MB.", [path], "Split it."
            )
        if status.st_size and references.can_refer(path):
            digest.update(data := file.read(status.st_size))
            addresses = references.find(path, data)
        while status.st_size and (block := file.read(2**20)):  # the kernel's own files have no size, and may not end
            digest.update(block)
    return f"{EXECUTABLE if status.st_mode & 0o100 else FILE} {digest.hexdigest()}", addresses


def _targets(root: str, source: str, page: str, reference: references.Reference) -> list[str]:
    """Return every file that the address could mean. Where there is none, the likeliest one, which is then absent."""
    address = re.sub(r"(?i)^file:(//(localhost)?)?", "", re.sub(r"[\t\r\n]", "", reference.address).strip())
    address = address.replace("\\", "/")
    bare = re.split(r"[?#]", address)[0]
    if not bare or re.match(r"//|[a-zA-Z][a-zA-Z0-9+.-]*:", address):
        return []
    spellings = [name for name in (unquote(bare, errors="surrogateescape"), bare, address) if _is_valid_name(name)]
    places = [
        os.path.normpath(os.path.join(folder, name.lstrip("/")))
        for name in dict.fromkeys(spellings)
        for folder in _folders(root, source, page, name)
    ]
    return [file for place in places for file in _files_meant(place, reference.module)] or places[:1]


def _is_valid_name(name: str) -> bool:
    return not re.search("[\0\ud800-\udc7f\udd00-\udfff]", name)


def _folders(root: str, source: str, page: str, name: str) -> list[str]:
    folder = os.path.dirname(source)
    if not name.startswith("/"):
        return list(dict.fromkeys((folder, os.path.dirname(os.path.realpath(source)), page)))
    # We cannot know which folder a web server would serve as `/`.
    folders = [root]
    while folder.startswith(root + os.sep):
        folders.append(folder)
        folder = os.path.dirname(folder)
    return [*folders, *(os.path.join(above, "public") for above in folders), os.sep]


def _files_meant(place: str, module: bool) -> Iterator[str]:
    names = [place, *(os.path.join(place, index) for index in _INDEXES)]
    if module:
        stems = (place, os.path.join(place, "index"), re.sub(r"\.[mc]?jsx?$", "", place))
        names += [stem + ending for stem in stems for ending in _ENDINGS]
    return filter(os.path.isfile, names)
