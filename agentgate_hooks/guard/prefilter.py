"""Cheap tests on raw text. They err towards yes: a yes only means that the text is read properly."""

from __future__ import annotations

import os

from agentgate_hooks.shell.programs import names
from agentgate_hooks.shell.rough import TO_NOWHERE, words_of

HARMLESS = names(
    """--help --version add annotate archive blame bundle cat-file check-attr check-ignore check-ref-format cherry
    commit-tree count-objects describe diff diff-files diff-index diff-tree for-each-ref format-patch fsck grep
    hash-object help log ls-files ls-remote ls-tree merge-base merge-tree mktree name-rev pack-objects range-diff
    rev-list rev-parse shortlog show show-branch show-ref status var verify-commit verify-tag version whatchanged
    write-tree"""
)
"""Subcommands that cannot lose work, whatever their arguments. No alias can take their names."""
LOSING = frozenset(("reset", "checkout", "restore", "switch", "clean", "stash", "branch", "push", "worktree"))

_ONLY_WITH = {
    **dict.fromkeys(("clone", "commit", "config", "gc", "init", "lfs", "pull", "remote"), ()),
    **dict.fromkeys(("am", "cherry-pick", "merge", "rebase", "revert"), ("--ab", "--sk")),
    "fetch": ("+", "-f", "--force"),
    "push": ("+", ":", "-f", "-uf", "--for", "-d", "--de", "--m", "--pr"),
}
"""Subcommands that can lose work only with an argument that starts in one of these ways."""
_LISTING = frozenset(("-a", "-r", "-v", "-vv", "-av", "-avv", "--all", "--list", "--show-current"))
_OWN_FILES = (
    "agentgate",
    ".git",
    ".husky",
    ".claude",
    ".codex",
    ".gemini",
    ".cursor",
    "commit-msg",
    "-commit",
    "pre-push",
    "prek",
)


def after_git(words: list[str]) -> list[list[str]]:
    """The first words that follow each `git`, up to the end of its command."""
    found = []
    for at, word in enumerate(words):
        if "git" in word and (name := word.rpartition("/")[2].lstrip("$!").removesuffix(".exe")).startswith("git"):
            rest = words[at + 1 : at + 40]
            rest = rest[: rest.index(";")] if ";" in rest else rest
            found += [rest] if name == "git" else [[name[4:], *rest]] if name[3] == "-" else []
    return found


def _is_harmless(rest: list[str], quotes: bool) -> bool:
    while rest[:1] == ["--no-pager"] or (rest[:1] == ["-c"] and not quotes):
        rest = rest[1 if rest[0] == "--no-pager" else 2 :]
    if not rest:
        return False
    if rest[0] == "branch":
        return _LISTING.issuperset(rest[1:])
    if rest[0] == "fetch":
        return ":" not in "".join(rest) and "$" not in "".join(rest)
    return rest[0] in HARMLESS or rest in (["stash", "list"], ["worktree", "list"], ["remote", "-v"])


def _hides_git(text: str, words: list[str]) -> bool:
    return ("$" in text or "`" in text) and not LOSING.isdisjoint(words)


def needs_reading(text: str, folder: str, shared_tree: bool) -> bool:
    """Whether any rule but a permission rule could apply to a line."""
    for redirection in TO_NOWHERE:
        text = text.replace(redirection, "")
    words = words_of(text)
    if calls := after_git(words):
        quotes = any(char in text for char in "'\"\\$`=,[")
        if not all(_is_harmless(rest, quotes) for rest in calls) or (shared_tree and "add" in words):
            return True
        if not {">", "tee", "sponge", "archive", "--output"}.isdisjoint(words):
            return True
    if _near_own_files(text, folder):
        return True
    hidden_glob = ("*" in text or "?" in text) and any(word[0] == "." and word[-1] in "*?" for word in words)
    return hidden_glob or _hides_git(text, words)


def _near_own_files(text: str, folder: str) -> bool:
    moved = os.environ.get("AGENTGATE_STATE_DIR")
    if (moved and moved in f"{text} {folder}") or "/.agentgate/" in f"{folder}/" or "/state/agentgate" in folder:
        return True
    if any(name.startswith(".") and name.startswith(_OWN_FILES) for name in folder.split("/")[-3:]):
        return True
    # The project's own path may hold one of the names by chance.
    named = " ".join(words_of(text.replace(f"{folder}/", "").replace(f"{folder} ", " ") if folder[1:] else text))
    return any(name in named for name in _OWN_FILES)


def could_lose_work(text: str) -> bool:
    """Whether text, which may also be broken JSON, could hold a git command that loses work."""
    for spelling in {text, text.replace("\\n", "\n").replace("\\t", " ").replace('":', '" ')}:
        words, quotes = words_of(spelling), any(char in text for char in "$`=")
        calls = after_git(words)
        if any(_could_lose(rest, quotes) for rest in calls) or (not calls and "--hard" in words and "reset" in words):
            return True
        if ">" in words and any(rest[:1] in (["show"], ["cat-file"]) and ">" in rest for rest in calls):
            return True
    return False


def _could_lose(rest: list[str], quotes: bool) -> bool:
    if rest and rest[0] in _ONLY_WITH:
        return any(word.startswith(_ONLY_WITH[rest[0]]) for word in rest[1:])
    return bool(rest) and not _is_harmless(rest, quotes or not LOSING.isdisjoint(rest))
