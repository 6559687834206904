"""The job's log. Many runners obey commands that they find in it, so all text is escaped on its way there."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from agentgate_hooks import messages
from agentgate_hooks.checks.process import Sink, echo

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_MAX_LINE = 2**16


def inert(line: str) -> str:
    """Escape control characters, and commands such as `::name`, `##[name]`, `##vso[name]` and `##teamcity[name]`."""
    line = re.sub(r"^(\s*):(?=:)", r"\1\\:", messages.printable(line))
    return re.sub(r"(##\w*)\[", r"\1\\[", line)


class Log:
    def __init__(self, descriptor: int = 1) -> None:
        self.descriptor = descriptor

    def say(self, text: str) -> None:
        if text:
            self.write_raw("\n".join(map(inert, text.split("\n"))))

    def write_raw(self, line: str) -> None:
        echo(f"{line}\n".encode(), self.descriptor)

    @contextmanager
    def section(self, title: str) -> Iterator[None]:
        """Mark what is written inside as one part of the log."""
        self.say(f"{title}:")
        yield

    @contextmanager
    def check_output(self, name: str) -> Iterator[tuple[Sink, Sink]]:
        """Give sinks for a check's standard output and standard error."""
        streams = _Lines(self.write_raw), _Lines(self.write_raw)
        with self.section(f"Output of the check {name}"):
            try:
                yield streams
            finally:
                for stream in streams:
                    stream.finish()


class _Lines:
    """Passes on whole lines, so that no command can be put together from two writes."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self.write, self.rest = write, ""
        self.decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")

    def __call__(self, data: bytes) -> None:
        *lines, self.rest = re.split(r"\r\n?|\n", self.rest + self.decoder.decode(data))
        if len(self.rest) > _MAX_LINE:
            lines, self.rest = [*lines, self.rest], ""
        self._show(lines)

    def finish(self) -> None:
        if rest := self.rest + self.decoder.decode(b"", final=True):
            self._show([rest])

    def _show(self, lines: list[str]) -> None:
        if lines:
            self.write("\n".join(inert(f"| {_COLOUR.sub('', line).expandtabs()}") for line in lines))
