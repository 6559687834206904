"""Turn the text of one policy value into what its key needs. Each function raises ValueError with words for the user.

The key decides the type, not YAML's guess: `run: true` is a command, and a person may be called `no`.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from agentgate_hooks.policy import durations, patterns, sizes
from agentgate_hooks.policy.schema import Schema

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def convert(text: str, schema: Schema) -> object:
    text = text.strip()
    if not text and schema != {"type": "string"}:  # only a variable may be empty
        raise ValueError("has no value")
    if "\0" in text:
        raise ValueError("holds a NUL character")
    if schema["type"] == "boolean":
        return _FLAGS[_one_of(text, list(_FLAGS), "true or false")]
    if schema["type"] in ("integer", "number"):
        return _number(text, schema)
    if "enum" in schema:
        return _one_of(text, schema["enum"], " or ".join(schema["enum"]))
    return _FORMATS[schema["format"]](text) if "format" in schema else text


def _one_of(text: str, choices: list[str], expected: str) -> str:
    if text.lower() not in choices:
        raise ValueError(f"must be {expected}, not `{text}`")
    return text.lower()


def _number(text: str, schema: Schema) -> float:
    whole, minimum, maximum = schema["type"] == "integer", schema["minimum"], schema["maximum"]
    if re.fullmatch(r"[0-9]+(\.0+)?" if whole else r"[0-9]*\.?[0-9]+", text) and minimum <= float(text) <= maximum:
        return int(float(text)) if whole else float(text)
    wanted = str(minimum) if minimum == maximum else f"a {'whole ' if whole else ''}number from {minimum} to {maximum}"
    raise ValueError(f"must be {wanted}, not `{text}`")


def _path(text: str) -> str:
    path = posixpath.normpath(text.lstrip("/"))
    if path.split("/")[0] == ".." or "\\" in path:
        raise ValueError(f"must be a path inside the project, written with /, not `{text}`")
    return path


def _pattern(text: str) -> str:
    # Each of these is valid in .gitignore but matches nothing that its writer meant, and would leave a gate open.
    if re.search(r"\\[\w./]", text):
        raise ValueError(f"must separate folders with /, not \\, in `{text}`")
    if text.startswith("#") or ".." in text.split("/") or "//" in text or re.search(r"\{.*,.*\}", text):
        raise ValueError(f"has `{text}`, which no file would match; write each pattern as in .gitignore")
    if text in (".", "./", "/"):
        return "**"
    if not patterns.is_valid(text):
        raise ValueError(
            f"has `{text}`, which is not a valid pattern; write a range such as [0-9], or \\[ for a bracket"
        )
    return text


def _key(text: str) -> str:
    if not (found := re.match(r"((?:ssh|ecdsa|sk)-\S+)\s+(AAAA[A-Za-z0-9+/]+=*)(\s|$)", text)):
        raise ValueError("must hold OpenSSH public keys, each the line of a .pub file")
    return f"{found[1]} {found[2]}"


def _rule(text: str) -> str:
    if not re.fullmatch(r"[\w*.:/-]+(\(.+\))?", text, re.DOTALL):
        raise ValueError(f"must hold rules such as Read or Bash(npm publish*), not `{text}`")
    return text


_FORMATS: dict[str, Callable[[str], object]] = {
    "agentgate-duration": durations.seconds,
    "agentgate-size": sizes.size,
    "agentgate-path": _path,
    "agentgate-pattern": _pattern,
    "agentgate-key": _key,
    "agentgate-rule": _rule,
}
