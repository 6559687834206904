"""Hide secrets in text that is about to be stored or published: a checker's notes, a step's output, a test failure."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

HIDDEN = "[redacted]"
MIN_LENGTH = 6
"""A shorter value, such as `true`, would hide ordinary words."""
_MIN_PREFIX = 12
"""Text may have been cut in the middle of a secret, so this much of its start is hidden too."""
_SECRET_NAME = r"(?i)(TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|WEBHOOK|COOKIE|AUTHORIZATION)S?(?![a-z])"
_SECRET_WORD = r"(?i)(^|[_-])(KEYS?|PASS|PAT|AUTH|DSN|JWT)($|[_-])|[_-]PWD$"
_LOCATION_NAME = r"(?i)[_-](FILE|PATH|DIR|SOCK|NAME|TYPE|METHOD|USER)$|^GIT_CONFIG_KEY_"
_URL_PASSWORD = r"://[^\s/:@]{0,200}:([^\s/@]{1,500})@"
_ASSIGNMENT = r"""(?<![\w-])([\w-]{1,100})=(?:'([^']*)'|"([^"]*)"|([^\s'"]+))"""
_TOKEN_SHAPES = (
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|\Z)",
    r"\b(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|xox[abeprs]-|sk-|[sr]k_(?:live|test)_|AIza)"
    r"(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,}",
    r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",
    r"(?<=\b[Bb]earer )(?=[\w.~+/=-]{0,200}[0-9])[\w.~+/=-]{16,}",
)


def redact(text: str, variables: Mapping[str, str] = {}) -> str:
    """Return the text without the values of secret-looking variables, and without anything shaped like a token.

    The variables are this process's, and any more that the program which wrote the text was given.
    """
    if len(text) < MIN_LENGTH:
        return text
    spans = [span for secret in {*_secrets(os.environ), *_secrets(variables)} for span in _occurrences(secret, text)]
    spans += [found.span() for shape in _TOKEN_SHAPES for found in re.finditer(shape, text)]
    spans += [found.span(1) for found in re.finditer(_URL_PASSWORD, text)]
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], HIDDEN]
        position = max(position, end)
    return "".join([*pieces, text[position:]])


def redact_bytes(data: bytes, variables: Mapping[str, str] = {}) -> bytes:
    """As `redact`, for a program's raw output."""
    return os.fsencode(redact(os.fsdecode(data), variables))


def assignments(arguments: Iterable[str]) -> dict[str, str]:
    """Return what a command's arguments set with `NAME=value` or `--name=value`, as variables for `redact`."""
    return {name: "".join(value) for word in arguments for name, *value in re.findall(_ASSIGNMENT, word)}


def without_arguments(argv: Sequence[str]) -> str:
    """Return a command as it may be stored with `record.arguments` off: the program's name alone."""
    program, *arguments = " ".join(argv).split() or [""]
    if "=" in program:  # a shell line that starts by setting a variable
        return "..."
    return f"{program} ..." if arguments else program


def _secrets(variables: Mapping[str, str]) -> Iterator[str]:
    for name, value in variables.items():
        found = re.findall(_URL_PASSWORD, value)
        if _is_secret_name(name):
            found += value.splitlines()
        yield from (secret.strip() for secret in found if len(secret.strip()) >= MIN_LENGTH)


def _is_secret_name(name: str) -> bool:
    return bool(re.search(_SECRET_NAME, name) or re.search(_SECRET_WORD, name)) and not re.search(_LOCATION_NAME, name)


def _occurrences(secret: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(secret[:_MIN_PREFIX])
    while start >= 0:
        end = start + len(os.path.commonprefix([secret, text[start : start + len(secret)]]))  # noqa: RUF071
        yield start, end
        start = text.find(secret[:_MIN_PREFIX], end)
