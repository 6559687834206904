"""Read the start that `init` gives a check's command in a project with a virtual environment."""

from __future__ import annotations

_BEFORE, _AFTER = 'PATH="$PWD/', '/bin:$PATH" '


def split(run: str) -> tuple[str, str] | None:
    """Return the environment's folder and the rest of the command, or None if the command does not start that way."""
    folder, found, rest = run.removeprefix(_BEFORE).partition(_AFTER)
    return (folder, rest) if found and run.startswith(_BEFORE) else None
