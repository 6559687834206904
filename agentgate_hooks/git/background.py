"""Run a step beside the caller. Most steps here wait on git, and concurrent.futures costs more than some of them."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")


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

    thread = threading.Thread(target=run)
    thread.start()

    def value() -> _Value:
        thread.join()
        if errors:
            raise errors[0]
        return values[0]

    return value
