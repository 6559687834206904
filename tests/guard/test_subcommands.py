"""The table of subcommands, against the code that follows from it and against git itself."""

import pkgutil
import subprocess

from agentgate_hooks.guard import prefilter
from agentgate_hooks.guard.git_args.options import Options
from agentgate_hooks.guard.loss import steps
from agentgate_hooks.guard.subcommands import ANY, NOT_KNOWN, SUBCOMMANDS

LOSING = {name: row for name, row in SUBCOMMANDS.items() if row.loses}


def examples(condition):
    """Arguments that meet each alternative of a condition."""
    return [[] if alternative == ANY else alternative.split("+") for alternative in condition.split()]


def test_a_subcommand_that_could_lose_work_has_a_step_and_is_never_waved_through():
    for name, row in LOSING.items():
        assert row.step and not row.harmless, name
        for arguments in examples(row.loses):
            line = " ".join(["git", name, *arguments])
            assert prefilter.needs_reading(line, "/project", False), line
            assert row.loses_only_with or prefilter.could_lose_work(line), line


def test_conditions_name_only_options_of_the_grammar():
    for name, row in SUBCOMMANDS.items():
        for condition in (row.loses, row.always_refused, row.takes_all_files, row.commits):
            for arguments in examples(condition):
                assert Options(row.options, arguments).meet(condition), (name, arguments)


def test_what_a_policy_refuses_is_simulated():
    for name, row in SUBCOMMANDS.items():
        for arguments in examples(f"{row.always_refused} {row.takes_all_files}"):
            assert Options(row.options, arguments).meet(row.loses), (name, arguments)


def test_rows_and_step_modules_match():
    named = {row.step for row in [*SUBCOMMANDS.values(), NOT_KNOWN] if row.step}
    assert all(callable(steps.function(step)) for step in named)
    modules = {module.name for module in pkgutil.iter_modules(steps.__path__)}
    assert modules == {step.partition(".")[0] for step in named}


def test_no_alias_can_take_the_name_of_a_built_in_row():
    commands = subprocess.check_output(["git", "--list-cmds=main"], text=True).split()
    assert {name for name, row in SUBCOMMANDS.items() if row.built_in} - set(commands) == {"--help", "--version"}
