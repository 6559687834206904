"""Cut any text into words without understanding its quotes. It never fails, and finds too many words, not too few."""

from __future__ import annotations

TO_NOWHERE = ("2>&1", "2>/dev/null", ">/dev/null", "> /dev/null")
"""Redirections that write no file."""
_SPLIT = {
    **dict.fromkeys(map(ord, "'\"\\")),
    **dict.fromkeys(map(ord, ",[]="), " "),
    **dict.fromkeys(map(ord, ";&|()`{}\n"), " ; "),
    **dict.fromkeys(map(ord, "<>"), " > "),
}


def words_of(text: str) -> list[str]:
    """Return the words in lower case, with `;` wherever a command may end and `>` for every redirection."""
    text = text.replace("\\\n", "").replace("${", " $ ;").replace("$(", " $ ;")
    return [*text.lower().translate(_SPLIT).split(), ";"]


def names_in(text: str, separators: str = "") -> list[str]:
    """Return each word that could name a file, once and in its own letter case. `separators` also end a word."""
    blanks = dict.fromkeys(map(ord, f"\"'`;&|()<>=,{separators}"), " ")
    return list(dict.fromkeys(text.translate(blanks).split()))
