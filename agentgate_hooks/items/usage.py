"""What a step says that it cost. A figure that cannot be read is an uncounted cost, never a zero."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

MAX_BYTES = 16 * 2**20
_COST_KEYS = ("cost", "cost_usd", "total_cost_usd", "usd")
_COMMENT = re.compile(r"^[ \t]*(?:#|//|```).*", re.M)
_AMOUNT = re.compile(r"(?:us ?)?\$? ?([0-9]*\.?[0-9]+(?:e-?[0-9]{1,2})?) ?(?:usd|\$)?", re.I)
_PAIR = re.compile(r"""(?:^|(?<=[\s,;]))([A-Za-z_-]+)[ \t]*[:=][ \t]*(.*?)(?=[\s,;]+[A-Za-z_-]+[ \t]*[:=]|$)""", re.M)


class Usage(NamedTuple):
    model: str = ""
    cost: float | None = None
    """US dollars: the sum of all that could be read."""
    error: str = ""
    """Why some or all of the cost is uncounted."""


NONE_WRITTEN = Usage(error="the step reported no cost")


def read(path: str) -> Usage:
    if not os.path.isfile(path):
        return NONE_WRITTEN
    with open(path, "rb") as file:
        return parse(file.read(MAX_BYTES + 1))


def parse(data: bytes) -> Usage:
    """Parse JSON objects, one for each call of a model, or `key: value` lines. Their costs add up."""
    if len(data) > MAX_BYTES:
        return Usage(error=f"the usage file is larger than {MAX_BYTES >> 20} MB")
    try:
        text = _COMMENT.sub("", data.decode("utf-8-sig")).strip()
    except UnicodeDecodeError:
        return Usage(error="the usage file is not UTF-8 text")
    models, costs, error = [], [], ""
    try:
        for report in _objects(text) if text.startswith(("{", "[")) else _pairs(text):
            fields = {key.strip().lower().replace("-", "_"): value for key, value in report.items()}
            models += _models(fields)
            if key := next((key for key in _COST_KEYS if key in fields), None):
                costs.append(amount := _amount(fields[key]))
                error = f"`{str(fields[key])[:40]}` is not a cost such as 0.25" if amount is None else error
    except (ValueError, RecursionError) as cause:
        error = f"the usage file is not valid JSON ({cause})"
    counted = [cost for cost in costs if cost is not None]
    model = ", ".join(dict.fromkeys(models))[:200]
    return Usage(model, round(sum(counted), 9) if counted else None, error or ("" if costs else NONE_WRITTEN.error))


def _objects(text: str) -> Iterator[Mapping[str, Any]]:
    decoder, at, blank = json.JSONDecoder(), 0, re.compile(r"[\s\ufeff]*")
    while at < len(text):
        value, at = decoder.raw_decode(text, at)
        yield from (one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict))
        at += len(blank.match(text, at)[0])  # type: ignore[index]


def _pairs(text: str) -> Iterator[Mapping[str, Any]]:
    for line in text.splitlines():
        yield from ({key: value.strip(" \t,;\"'")} for key, value in _PAIR.findall(line[:500].partition(" #")[0]))


def _models(fields: Mapping[str, Any]) -> list[str]:
    if isinstance(by_model := fields.get("modelusage"), dict):  # as Claude Code's result has it
        return list(by_model)
    return [name.strip()] if isinstance(name := fields.get("model"), str) and name.strip() else []


def _amount(value: object) -> float | None:
    found = _AMOUNT.fullmatch(str(value).strip()) if isinstance(value, (str, int, float)) else None
    return amount if found and math.isfinite(amount := float(found[1])) and amount < 1e9 else None


def dollars(amount: float) -> str:
    return f"US${amount:,.2f}" if amount == 0 or amount >= 0.01 else f"US${amount:.4f}"
