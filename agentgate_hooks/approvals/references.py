"""The addresses that one HTML, CSS, Markdown or JavaScript file refers to. In doubt, an address is included."""

from __future__ import annotations

import html
import os
import re
from collections.abc import Callable, Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from agentgate_hooks.messages import Problem


class Reference(NamedTuple):
    address: str
    module: bool = False
    """An import, which may leave out its ending."""


_QUOTED = r"""(?:"((?:[^"\\\n]|\\[\s\S])*)"|'((?:[^'\\\n]|\\[\s\S])*)')"""
_GAP = r"(?:\s|/\*[\s\S]{0,500}?\*/|//[^\n]{0,500}\n){0,500}"
_CSS_URL = re.compile(rf"url\(\s*(?:{_QUOTED}|((?:[^()\\]|\\.){{1,4096}})\))|@import{_GAP}{_QUOTED}", re.I)
_CSS_SET = re.compile(r"image-set\(([^;{}]{0,4096})", re.I)
_CSS_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))")
_STRING = r"""(?:"([^"\n]{1,4096})"|'([^'\n]{1,4096})'|`([^`$\n]{1,4096})`)"""
_IMPORT = re.compile(rf"\b(?:from|import|require){_GAP}(?:\({_GAP})?{_STRING}")
_LOADED = re.compile(rf"\b(?:URL|Worker|SharedWorker|importScripts|fetch)\s*\({_GAP}{_STRING}")
_JS_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,6})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_DESTINATION = r"(?:<([^<>\n]{1,4096})>|((?:[^\s()\\]|\\.|\([^\s()]{0,256}\)){1,4096}))"
_LINK = re.compile(rf"\]\(\s*{_DESTINATION}|^[ \t>*+-]{{0,40}}\[(?!\^)[^\]]{{1,999}}\]:\s*{_DESTINATION}", re.M)
_ADDRESSES = frozenset(
    ("src", "href", "poster", "data", "background", "xlink:href", "manifest", "data-src", "data-composition-src")
)


def _matched(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    return (address for found in pattern.finditer(text) for address in found.groups() if address)


def _unescaped(found: re.Match[str]) -> str:
    *numbers, plain = found.groups()
    digits = next(filter(None, numbers), None)
    return chr(min(int(digits, 16), 0x10FFFF)) if digits else plain or ""


def _css(text: str) -> Iterator[Reference]:
    sets = (name for inside in _matched(_CSS_SET, text) for name in _matched(re.compile(_QUOTED), inside))
    for address in (*_matched(_CSS_URL, text), *sets):
        yield Reference(_CSS_ESCAPE.sub(_unescaped, address))


def _script(text: str) -> Iterator[Reference]:
    for written in _matched(_IMPORT, text):
        if (address := _JS_ESCAPE.sub(_unescaped, written)).startswith((".", "/")):  # a bare name is a package
            yield Reference(address, module=True)
    yield from (Reference(_JS_ESCAPE.sub(_unescaped, address)) for address in _matched(_LOADED, text))


def _markdown(text: str) -> Iterator[Reference]:
    for address in _matched(_LINK, text):
        yield Reference(html.unescape(re.sub(r"\\([^\w\s])", r"\1", address)))
    # Tag by tag: an unclosed `<script>` or `<!--` in a code span must not swallow the rest of the page.
    for tag in re.finditer(r"""<[a-zA-Z](?:"[^"]{0,8192}"|'[^']{0,8192}'|[^<>"']){0,8192}>""", text):
        yield from _page(tag[0])
    yield from _page(text)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[Reference] = []
        self.bases: list[str] = []
        self.inside = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.inside = tag
        for name, value in ((name, value) for name, value in attrs if value):
            if (tag, name) == ("base", "href"):
                self.bases.append(value[: value.rfind("/") + 1])
            elif name in _ADDRESSES:
                self.found.append(Reference(value))
            elif name.endswith("srcset"):
                words = (*value.split(), *value.replace(",", " ").split())
                self.found += [Reference(word.strip(",")) for word in words if not re.fullmatch(r"[\d.]+[wx],?", word)]
            elif name == "srcdoc":
                self.found += _page(value)
            elif (tag, name) == ("meta", "content"):
                self.found += map(Reference, re.findall(r"(?i)\burl\s*=\s*['\"]?([^'\"]+)", value))
            else:
                self.found += _script(value) if name.startswith("on") else _css(value)

    def handle_endtag(self, tag: str) -> None:
        self.inside = ""

    def handle_data(self, data: str) -> None:
        if self.inside == "style":
            self.found += _css(data)
        elif self.inside == "script":
            mapped = re.findall(r'"\s*:\s*"(\.{0,2}/[^"\n]+)"', data)  # an import map gives bare names their files
            self.found += [*_script(data), *map(Reference, mapped)]

    def handle_pi(self, data: str) -> None:
        self.found += map(Reference, _matched(re.compile(rf"href\s*=\s*{_QUOTED}"), data))


def _page(text: str) -> Iterator[Reference]:
    page = _Page()
    # Browsers end a comment at `<!-->` and `--!>`, and read `<![` as one; this parser does neither.
    page.feed(re.sub(r"<!---?>|<!\[(?:CDATA\[)?", " ", text).replace("--!>", "-->") + "</script></style>")
    page.close()
    yield from page.found
    for base in page.bases[:1]:
        yield from (found._replace(address=base + found.address) for found in page.found if ":" not in found.address)


def _component(text: str) -> Iterator[Reference]:
    yield from (*_markdown(text), *_script(text))


_READERS: dict[str, Callable[[str], Iterator[Reference]]] = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".svg", ".vue", ".svelte"), _page),
    **dict.fromkeys((".css", ".scss", ".less"), _css),
    **dict.fromkeys((".md", ".markdown"), _markdown),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"), _script),
    ".mdx": _component,
}


def can_refer(path: str) -> bool:
    return _ending(path) in _READERS


def _ending(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def find(path: str, data: bytes) -> set[Reference]:
    """Return the references in a file's content."""
    # Dropping NULs makes the ASCII addresses in a UTF-16 file readable.
    text = data.replace(b"\0", b"").decode("utf-8-sig", "surrogateescape")
    try:
        return set(_READERS[_ending(path)](text))
    except (RecursionError, ValueError):  # pages nested in pages, or a character code of thousands of digits
        step = "Simplify it, or name inputs without it."
        raise Problem("A file is too deeply nested or malformed to follow its references.", [path], step) from None
