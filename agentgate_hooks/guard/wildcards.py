"""Match `*`, `?`, `[...]` and `**` without compiling anything: a hook call may try hundreds of patterns once."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence


def _walk(pattern: Sequence[str], subject: Sequence[str], star: str, fits: Callable[[str, str], bool]) -> bool:
    at = here = resume = 0
    retry = -1
    while here < len(subject):
        if at < len(pattern) and pattern[at] == star:
            at, retry, resume = at + 1, at + 1, here
        elif at < len(pattern) and fits(pattern[at], subject[here]):
            at, here = at + 1, here + 1
        elif retry < 0:
            return False
        else:
            at, here, resume = retry, resume + 1, resume + 1
    return all(part == star for part in pattern[at:])


def starred(pattern: str, text: str) -> bool:
    """Whether text fits a pattern in which only `*` is special."""
    first, *rest = pattern.split("*")
    if not rest or not text.startswith(first):
        return pattern == text
    at = len(first)
    for piece in rest[:-1]:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text.endswith(rest[-1], at)


def fits(pattern: str, text: str) -> bool:
    """Whether text fits a shell pattern, in which `*` also matches a slash."""
    if "?" not in pattern and "[" not in pattern and "\\" not in pattern:
        return starred(pattern, text)
    parts, at = [], 0
    while at < len(pattern):
        end = at + (pattern[at] == "\\")
        if pattern[at] == "[":
            end = max(at, pattern.find("]", at + 2 + (pattern[at + 1 : at + 2] in ("!", "^"))))
        parts.append(pattern[at : end + 1])
        at = end + 1
    return _walk(parts, text, "*", _one)


def _one(part: str, char: str) -> bool:
    if len(part) < 3:
        return part == "?" or part[-1] == char
    negated = part[1] in "!^"
    inside = part[1 + negated : -1]
    ranges = (inside[at - 1] <= char <= inside[at + 1] for at in range(1, len(inside) - 1) if inside[at] == "-")
    return negated != (char in inside or any(ranges))


def fits_path(pattern: str, path: str) -> bool:
    """Whether a path fits a pattern in which only `**` crosses folders."""
    parts = pattern.split("/")
    return _walk([*parts, "*"] if parts[-1] == "**" else parts, path.split("/"), "**", fits)


def ignored(rules: Iterable[tuple[str, str]], path: str) -> bool | None:
    """What .gitignore lines say of a file; None if none names it. Each comes with its folder: empty, or `a/b/`."""
    lines = [(folder, line.rstrip()) for folder, line in rules if line.strip() and line[0] != "#"]
    answer = None
    for end in [*(at for at, char in enumerate(path) if char == "/"), len(path)]:
        answer = None
        for folder, line in lines:
            pattern = line.removeprefix("!")
            if not path.startswith(folder) or end <= len(folder) or (pattern.endswith("/") and end == len(path)):
                continue
            pattern, inside = pattern.rstrip("/"), path[len(folder) : end]
            if fits_path(pattern.lstrip("/"), inside) if "/" in pattern else fits(pattern, inside.rpartition("/")[2]):
                answer = line[0] != "!"
        if answer:
            break
    return answer
