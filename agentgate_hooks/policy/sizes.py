"""Sizes such as `500MB` and `2GB`."""

from __future__ import annotations

import re

_UNITS = {"T": 2**40, "G": 2**30, "M": 2**20, "K": 2**10}
PATTERN = r"^([0-9]+(?:\.[0-9]+)?) *([TGMKtgmk])(?:i?[Bb])?$"


def size(text: str) -> int:
    """Return a size in bytes. Raises ValueError with a message for the user."""
    found = re.match(PATTERN, text)
    total = float(found[1]) * _UNITS[found[2].upper()] if found else 0
    if not _UNITS["K"] <= total <= 100 * _UNITS["T"]:
        raise ValueError("must be a size with its unit, such as 500MB or 2GB, from 1KB to 100TB")
    return int(total)


def format_size(total: int) -> str:
    """Return a size in the largest unit that gives a whole number."""
    unit = next((unit for unit, factor in _UNITS.items() if total % factor == 0), "K")
    return f"{total // _UNITS[unit]}{unit}B"
