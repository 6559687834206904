"""What the clients have in common. Each reads its prompt on standard input and prints one JSON event on each line."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

Event = Mapping[str, Any]


class Client:
    """One run of a client."""

    program: ClassVar[str]
    """Also its name in the policy."""
    project_files: ClassVar[tuple[str, ...]]
    """Patterns for the project's files that it takes settings or instructions from."""
    takes_schema: ClassVar[bool] = False
    variables: ClassVar[Mapping[str, str]] = {}

    def __init__(self) -> None:
        self.answer = ""
        """Its last message."""
        self.looked = False
        """Whether a call that reads or runs the project has succeeded."""
        self.finished = False
        """Whether it reported that its turn ended well."""
        self.error = ""
        self.cost: float | None = None
        """In US dollars, if it says."""

    def arguments(self, folder: str, schema: str) -> list[str]:
        """Return the options that let it read and run the project, and no more. Files for it go into `folder`."""
        raise NotImplementedError

    def read(self, event: Event) -> None:
        """Take in one event. An event of an unexpected shape raises LookupError, TypeError or AttributeError."""
        raise NotImplementedError
