"""Cheap tests on raw text. They err towards yes: a yes only means that the text is read properly."""

from __future__ import annotations

import os

from agentgate_hooks import harness_specs, spelling
from agentgate_hooks.guard.subcommands import ANY, DISTINCTIVE, SUBCOMMANDS, UNLISTED, split_global_options
from agentgate_hooks.shell.rough import TO_NOWHERE, names_in, words_of

REMOVERS = ("rm", "unlink", "shred", "rimraf", "find")
OVERWRITERS = ("cp", "curl", "dd", "install", "ln", "mv", "rsync", "sort", "sponge", "tee", "truncate", "wget")
_OWN_FILES = (
    "agentgate",
    ".git",
    ".husky",
    "commit-msg",
    "-commit",
    "pre-push",
    "prek",
)
"""Parts of the names of the files and programs that agentgate's hooks depend on."""


def after_git(words: list[str]) -> list[list[str]]:
    """Return the first words that follow each `git`, up to the end of its command."""
    found = []
    for at, word in enumerate(words):
        if "git" in word and (name := word.rpartition("/")[2].lstrip("$!").removesuffix(".exe")).startswith("git"):
            rest = words[at + 1 : at + 40]
            rest = rest[: rest.index(";")] if ";" in rest else rest
            if name == "git":
                found.append(rest)
            elif name.startswith("git-"):
                found.append([name[4:], *rest])
    return found


def _is_harmless(words: list[str], quotes: bool) -> bool:
    """Return whether the words after `git` surely name a command that no rule objects to."""
    options, command = split_global_options(words)
    # With quotes in the text, an option's value may have been cut into several words.
    if not command or (quotes and any(name != "--no-pager" for name, _ in options)):
        return False
    row, arguments = SUBCOMMANDS.get(command[0], UNLISTED), command[1:]
    if not arguments and row.loses == ANY:
        return False
    return row.harmless or (row.built_in and bool(row.listing) and row.listing.issuperset(arguments))


def _hides_git(text: str, words: list[str]) -> bool:
    """Return whether a variable or a substitution may stand for git, as in `$GIT reset`."""
    return ("$" in text or "`" in text) and not DISTINCTIVE.isdisjoint(words)


def needs_reading(text: str, folder: str, shared_tree: bool) -> bool:
    """Return whether any rule but a permission rule could apply to a line."""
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
    """Return whether the text or the folder names one of the files that agentgate's hooks depend on."""
    moved = os.environ.get("AGENTGATE_STATE_DIR")
    if (moved and moved in f"{text} {folder}") or "/.agentgate/" in f"{folder}/" or "/state/agentgate" in folder:
        return True
    for name in folder.lower().split("/")[-3:]:
        if (name.startswith(".") and name.startswith(_OWN_FILES)) or name in harness_specs.SETTINGS_FOLDERS:
            return True
    # The project's own path may hold one of the names by chance.
    named = " ".join(words_of(text.replace(f"{folder}/", "").replace(f"{folder} ", " ") if folder[1:] else text))
    return any(name in named for name in _OWN_FILES) or _names_settings_folder(named)


def _names_settings_folder(text: str) -> bool:
    """Return whether one of their names is there, and not as the start of a longer one, as `.pi` is in `.pid`."""
    return any(not rest[:1].isalpha() for name in harness_specs.SETTINGS_FOLDERS for rest in text.split(name)[1:])


def could_lose_work(text: str) -> bool:
    """Return whether text, which may also be broken JSON, could hold a git command that loses work."""
    for variant in {text, text.replace("\\n", "\n").replace("\\t", " ").replace('":', '" ')}:
        words, quotes = words_of(variant), any(char in text for char in "$`=")
        calls = after_git(words)
        if any(_could_lose(rest, quotes) for rest in calls) or (not calls and "--hard" in words and "reset" in words):
            return True
        if ">" in words and any(rest[:1] in (["show"], ["cat-file"]) and ">" in rest for rest in calls):
            return True
    return False


def _could_lose(words: list[str], quotes: bool) -> bool:
    row = SUBCOMMANDS.get(words[0]) if words else None
    if row and not row.loses:
        return False
    if row and row.loses_only_with:
        return any(word.startswith(row.loses_only_with) for word in words[1:])
    return bool(words) and not _is_harmless(words, quotes or not DISTINCTIVE.isdisjoint(words))


def may_remove(text: str) -> bool:
    """Return whether text names a program that removes files."""
    names = {word.rpartition("/")[2] for word in words_of(text)}
    return any(name in names and (name != "find" or "-delete" in names) for name in REMOVERS)


def may_destroy(text: str) -> bool:
    """Return whether text names a program that removes or overwrites files, or has a redirection."""
    for redirection in TO_NOWHERE:
        text = text.replace(redirection, "")
    return ">" in text or may_remove(text) or any(word.rpartition("/")[2] in OVERWRITERS for word in words_of(text))


def may_remove_vital(text: str, folder: str, project: str) -> bool:
    """Return whether a line could remove the project, a folder above it, or the home folder."""
    if not may_remove(text):
        return False
    if not any(
        word in ("find", "rimraf") or (word[0] == "-" and "r" in word) or "$" in word for word in words_of(text)
    ):
        return False
    vital = [spelling.real(path) for path in (project, os.path.expanduser("~"))]
    for name in names_in(text):
        if name in ("cd", "pushd", "find") or ".." in name or any(char in name for char in "$~*?[{\\\0"):
            return True
        path = spelling.real(os.path.join(folder, name))
        if any(f"{it}/".startswith(os.path.join(path, "")) for it in vital) or os.path.lexists(f"{path}/.git"):
            return True
    return False
