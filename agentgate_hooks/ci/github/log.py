"""The job's log. The runner obeys any line that starts with `::` or holds `##[`, so all text passes through here."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agentgate_hooks import messages
from agentgate_hooks.checks import running

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LONGEST = 2**16


def inert(line: str) -> str:
    return re.sub(r"^(\s*):(?=:)", r"\1\\:", messages.printable(line)).replace("##[", r"##\[")


def _data(text: str) -> str:
    return "%0A".join(inert(line).replace("%", "%25") for line in text.split("\n"))


def _property(text: str) -> str:
    return _data(messages.printable(text)).replace(":", "%3A").replace(",", "%2C")


class Log:
    def __init__(self, descriptor: int = 1) -> None:
        self.descriptor = descriptor

    def say(self, text: str) -> None:
        for line in text.split("\n") if text else ():
            self._write(inert(line))

    def command(self, name: str, text: str = "", **properties: str) -> None:
        given = ",".join(f"{key}={_property(value)}" for key, value in properties.items() if value)
        self._write(f"::{name}{given and ' '}{given}::{_data(text)}")

    def _write(self, line: str) -> None:
        running.echo(f"{line}\n".encode(), self.descriptor)

    @contextmanager
    def checker(self, name: str) -> Iterator[tuple[running.Sink, running.Sink]]:
        """Sinks for a checker's two streams. Commands are also switched off, in case it reaches the log another way."""
        word = os.urandom(16).hex()
        streams = _Lines(self._write), _Lines(self._write)
        self.command("group", f"Output of the check {name}")
        self.command("stop-commands", word)
        try:
            yield streams
        finally:
            for stream in streams:
                stream.finish()
            self._write("")  # ends a line that was written behind our back
            self.command(word)
            self.command("endgroup")


class _Lines:
    """Passes on whole lines, so that no command can be put together from two writes."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self.write, self.rest = write, ""
        self.decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")

    def __call__(self, data: bytes) -> None:
        *lines, self.rest = re.split(r"\r\n?|\n", self.rest + self.decoder.decode(data))
        if len(self.rest) > _LONGEST:
            lines, self.rest = [*lines, self.rest], ""
        self._show(lines)

    def finish(self) -> None:
        if rest := self.rest + self.decoder.decode(b"", final=True):
            self._show([rest])

    def _show(self, lines: list[str]) -> None:
        if lines:
            self.write("\n".join(inert(f"| {_COLOUR.sub('', line).expandtabs()}") for line in lines))
