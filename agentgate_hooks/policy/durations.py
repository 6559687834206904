"""Durations such as `90s`, `30m`, `1h30m` and `7d`."""

from __future__ import annotations

import re

_UNITS = {"w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"([0-9]+(?:\.[0-9]+)?) *([wdhmsWDHMS])"
PATTERN = f"^(?:{_PART} *)+$"
MAX_SECONDS = 3650 * 86400


def seconds(text: str) -> float:
    """Return a duration in seconds. Raises ValueError with a message for the user."""
    parts = re.findall(_PART, text) if re.match(PATTERN, text) else []
    total = sum(float(number) * _UNITS[unit.lower()] for number, unit in parts)
    if not 0 < total <= MAX_SECONDS:
        raise ValueError("must be a duration with its unit, such as 90s, 30m, 4h or 7d, and at most 3650d")
    return total


def format_duration(total: float) -> str:
    """Return a duration in the largest unit that gives a whole number."""
    for unit in "dhm":
        if total % _UNITS[unit] == 0:
            return f"{total // _UNITS[unit]:g}{unit}"
    return f"{total:g}s"
