"""Run a step beside the caller. Most steps here wait on git, and concurrent.futures costs more than some of them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")
_here = threading.local()


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Run this thread's steps in place, without threads. These only slow a task whose answers are cached."""
    _here.in_place = True
    try:
        yield
    finally:
        _here.in_place = False


def in_background(
    step: Callable[_Arguments, _Value], *arguments: _Arguments.args, **options: _Arguments.kwargs
) -> Callable[[], _Value]:
    """Start the step now. The function returned waits for its value, or raises its error."""
    values: list[_Value] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            values.append(step(*arguments, **options))
        except BaseException as error:
            errors.append(error)

    thread = None if getattr(_here, "in_place", False) else threading.Thread(target=run)
    if thread:
        thread.start()
    else:
        run()

    def value() -> _Value:
        if thread:
            thread.join()
        if errors:
            raise errors[0]
        return values[0]

    return value
