"""Whole documents. Markdown is rendered where that hides none of its words, and shown as its source otherwise."""

from __future__ import annotations

import re
from collections import Counter

from markdown_it import MarkdownIt
from rich.console import Console
from rich.markdown import Markdown

from agentgate_hooks.cli.screen import contents
from agentgate_hooks.cli.screen.contents import LineBudget
from agentgate_hooks.cli.screen.style import Formatter, escape

_MAX_RENDERED = 100_000
_LANGUAGE = re.compile(r"^( {0,3}(?:```+|~~~+))[a-z]{1,12}$", re.M)


def lines(name: str, data: bytes, budget: LineBudget) -> list[str]:
    formatter, is_markdown = budget.formatter, name.lower().endswith((".md", ".markdown"))
    if notice := budget.binary(data, contents.size(len(data))):
        return [*formatter.rule(name), *notice]
    text = data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").removesuffix("\n")
    if is_markdown and len(text) < _MAX_RENDERED and budget.left > 0 and (rendered := _rendered(text, formatter)):
        budget.left -= len(rendered)
        return [*formatter.rule(f"{name} (rendered)"), *rendered]
    rows = [(f"{number:>5}", " ", line, "") for number, line in enumerate(text.split("\n"), 1)]
    return [*formatter.rule(f"{name} (source)" if is_markdown else name), *budget.rows(rows)]


def _rendered(text: str, formatter: Formatter) -> list[str] | None:
    # With no language named, no theme can paint a comment in the colour of its background.
    source = _LANGUAGE.sub(r"\1", "\n".join(escape(line.expandtabs(4)) for line in text.split("\n")))
    document = Markdown("", hyperlinks=False, code_theme="ansi_dark")
    # HTML is left as the text that it is: rendered, a comment or a script would vanish.
    document.parsed = MarkdownIt("commonmark", {"html": False}).enable("table").parse(source)
    console = Console(
        width=formatter.width - 3, force_terminal=True, color_system="standard", emoji=False, highlight=False
    )
    rows = console.render_lines(document, pad=False)
    plain = ["".join(piece.text for piece in row) for row in rows]
    if _words(source) - _words("\n".join(plain)) or any(line != escape(line) for line in plain):
        return None
    painted = ["".join(piece.style.render(piece.text) if piece.style else piece.text for piece in row) for row in rows]
    return [(formatter.paint(" │ ", "faint") + line).rstrip() for line in (painted if formatter.colour else plain)]


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", text))
