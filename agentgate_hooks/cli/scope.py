"""The options that say which work is meant, shared by verify, approve and request."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import click

from agentgate_hooks.gates.values import Scope
from agentgate_hooks.git.index import of_next_commit
from agentgate_hooks.git.repo import Repo

_Command = TypeVar("_Command", bound=Callable[..., int])
base_option = click.option("--base", metavar="REV", help="The base to judge against; `:empty` for a first push.")


def options(command: _Command) -> _Command:
    staged = click.option("--staged", is_flag=True, help="What is staged, not the working tree.")
    head = click.option("--head", metavar="REV", help="This commit, not the working tree.")
    return staged(head(base_option(command)))


def of(repo: Repo, staged: bool, head: str | None, base: str | None) -> Scope:
    if staged and head is not None:
        raise click.UsageError("--staged and --head name different work; give one of them.")
    if "" in (head, base):  # an unset shell variable must not fall back to something that passes
        raise click.UsageError("--head and --base need a revision, and one of them is empty.")
    return Scope(head, of_next_commit(repo) if staged else None, base)
