"""The log of a GitHub Actions job, with its workflow commands."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from agentgate_hooks import messages
from agentgate_hooks.ci.log import Log, inert


class WorkflowLog(Log):
    def command(self, name: str, text: str = "", **properties: str) -> None:
        given = ",".join(f"{key}={_escape_property(value)}" for key, value in properties.items() if value)
        self.write_raw(f"::{name}{given and ' '}{given}::{_escape(text)}")

    @contextmanager
    def section(self, title: str) -> Iterator[None]:
        """Fold this part of the log, and switch commands off in it, in case a check reaches the log another way."""
        resume_word = os.urandom(16).hex()
        self.command("group", title)
        self.command("stop-commands", resume_word)
        try:
            yield
        finally:
            self.write_raw("")  # ends any line that a check wrote directly
            self.command(resume_word)
            self.command("endgroup")


def _escape(text: str) -> str:
    return "%0A".join(inert(line).replace("%", "%25") for line in text.split("\n"))


def _escape_property(text: str) -> str:
    return _escape(messages.printable(text)).replace(":", "%3A").replace(",", "%2C")
