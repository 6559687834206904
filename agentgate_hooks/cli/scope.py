"""The options that say which work is meant, shared by verify, approve and request."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., int])
base_option = click.option("--base", metavar="REV", help="The base to judge against; `:empty` for a first push.")


def options(command: _Command) -> _Command:
    staged = click.option("--staged", is_flag=True, help="What is staged, not the working tree.")
    head = click.option("--head", metavar="REV", help="This commit, not the working tree.")
    return staged(head(base_option(command)))
