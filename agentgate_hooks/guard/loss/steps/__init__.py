"""What each git subcommand does to the simulated state. Its row in guard/subcommands.py names its function here."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module

from agentgate_hooks.guard.loss.step_context import StepContext


def function(name: str) -> Callable[[StepContext], None]:
    """Return the step that a row names as `module.function`. Only the modules that a line needs are loaded."""
    module, _, attribute = name.partition(".")
    step: Callable[[StepContext], None] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return step
