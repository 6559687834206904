"""The one matcher for the policy's path patterns, which are written as in .gitignore.

Permission rules use it in a hook call, so `re` and pathspec are imported only when they are needed.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

Translation = tuple[str, bool]
"""A regular expression, and whether a path that it finds is included; a `!` pattern excludes."""
_NOTHING = "(?!)", False
_CLASSES = {
    "digit": "0-9",
    "lower": "a-z",
    "upper": "A-Z",
    "alpha": "A-Za-z",
    "alnum": "A-Za-z0-9",
    "xdigit": "0-9A-Fa-f",
}
_PATH_TOOLS = ("Read", "Grep", "Glob", "Edit", "Write", "MultiEdit", "NotebookEdit")


def translate(pattern: str) -> Translation:
    """Return a pattern's regular expression. One that is not valid stands for its own text."""
    if pattern == "**":  # the commonest, spared the import
        return "", True
    for name, characters in _CLASSES.items():
        pattern = pattern.replace(f"[:{name}:]", characters)
    return _parse(pattern) or _parse(pattern.replace("\\", "\\\\").replace("[", "\\[")) or _NOTHING


def is_valid(pattern: str) -> bool:
    return _parse(pattern) is not None


def _parse(pattern: str) -> Translation | None:
    import re

    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    if re.search(r"(?<!\\)\[\[", pattern):  # pathspec would misread it
        return None
    if pattern.endswith("/*"):  # as for git, it takes the folders that it matches whole; pathspec would not
        pattern += "*"
    try:
        parsed = GitIgnoreBasicPattern(normalized(pattern.removeprefix("./")))
    except (ValueError, re.error):
        return None
    return (parsed.regex.pattern, bool(parsed.include)) if parsed.regex else _NOTHING


def matcher(patterns: Sequence[str], known: Mapping[str, Translation] = {}) -> Callable[[str], bool]:
    """Return a test for relative paths. With a policy's translations as `known`, pathspec is not loaded."""
    import re

    translations = [known.get(pattern) or translate(pattern) for pattern in reversed(patterns)]
    last_first = [(re.compile(expression).search, included) for expression, included in translations]

    def test(path: str) -> bool:
        path = normalized(path)
        return next((included for finds, included in last_first if finds(path)), False)

    return test


def matches(pattern: str, path: str, known: Mapping[str, Translation] = {}) -> bool:
    """Return whether one pattern matches one path. Most paths are ruled out before anything is compiled."""
    path = normalized(path)
    return all(part in path for part in literal_parts(pattern)) and matcher([pattern], known)(path)


def literal_parts(pattern: str) -> list[str]:
    """Return pieces of text that every path which the pattern matches must hold."""
    plain = normalized(pattern).removeprefix("./").rstrip().partition("[")[0].partition("\\")[0]
    return [part for part in plain.replace("?", "/").replace("*", "/").split("/") if part]


def reaches_into(pattern: str, folder: str) -> bool:
    """Return whether a pattern names something below a folder, as `vendor/pay/` does for `vendor`."""
    names, depth = pattern.removeprefix("./").strip("/").split("/"), folder.count("/") + 1
    return len(names) > depth and names[0] != "**" and matches("/".join(["", *names[:depth]]), folder)


def of_rule(rule: str) -> str | None:
    """Return the path pattern of a permission rule, without its anchor; None for a rule that is not about paths."""
    tool, _, pattern = rule.partition("(")
    return split_anchor(pattern[:-1].strip())[1] if pattern and tool in _PATH_TOOLS else None


def split_anchor(pattern: str) -> tuple[str, str]:
    """Return where a permission rule's pattern starts, `~`, `/` or `.` for the project, and the pattern from there."""
    for prefix, anchor in (("~/", "~"), ("//", "/"), ("./", ".")):
        if pattern.startswith(prefix):
            return anchor, "/" + (pattern.removeprefix(prefix) or "**")
    return ".", pattern


def normalized(text: str) -> str:
    """Return a path or a pattern in the form in which they are compared."""
    # pathspec's expressions stop at a line break, and macOS spells accents in two ways: neither may dodge a pattern.
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    return text.replace("\n", "\ufffd")
