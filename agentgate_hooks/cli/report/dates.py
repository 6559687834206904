"""Parse the dates, times and ages that `--since` and `--until` take."""

from __future__ import annotations

import re
import time
from datetime import datetime, timezone

from agentgate_hooks import record
from agentgate_hooks.policy import durations


def parse(text: str, *, end: bool) -> str:
    """Return a record timestamp. A date means its first second, or with `end` its last. Raises ValueError."""
    text = text.strip().upper()
    try:
        if re.match(durations.PATTERN, text):
            return record.timestamp(time.time() - durations.seconds(text))
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            text += "T23:59:59" if end else "T00:00:00"
        parsed = datetime.fromisoformat(re.sub("Z$", "+00:00", text))
        return parsed.replace(tzinfo=parsed.tzinfo or timezone.utc).astimezone(timezone.utc).isoformat()[:19] + "Z"
    except (ValueError, OverflowError):
        raise ValueError("give a date (2030-01-31), a time (2030-01-31T12:00:00Z) or an age (90m, 7d)") from None
