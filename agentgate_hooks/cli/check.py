from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from functools import partial

import click

from agentgate_hooks import messages, policy, processes
from agentgate_hooks.checks import running, spec, verdict
from agentgate_hooks.checks.results import Result, latest, objection
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.cli import checking, output
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo, find
from agentgate_hooks.record import redaction
from agentgate_hooks.state import State
from agentgate_hooks.worktree import tree


class _WithChecker(click.Command):
    """Keeps the words after `--` apart from the names before it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args else len(args)
        ctx.obj = args[at + 1 :] if "--" in args else None
        try:
            return super().parse_args(ctx, args[:at])
        except click.NoSuchOption as error:
            raise click.UsageError(f"{error.format_message()} A checker's command goes after `--`.", ctx) from None


@click.command("check", cls=_WithChecker)
@click.argument("names", nargs=-1, metavar="[NAME...] [-- COMMAND...]")
@click.option("--exit-code", is_flag=True, help="Take the checker's exit status as its verdict.")
@checking.criteria_option
@click.option("--read-only", is_flag=True, help="Mount the project read-only as well (needs bubblewrap).")
@checking.timeout_option
@checking.sign_option
@output.json_option
@click.pass_obj
def command(
    argv: list[str] | None,
    names: Sequence[str],
    exit_code: bool,
    criteria: Sequence[str] | None,
    read_only: bool,
    timeout: float | None,
    key: str | None,
    as_json: bool,
) -> int:
    """Run a checker; void its verdict if it changed files.

    With a COMMAND, run that here. Otherwise run the named checks of the policy, or all that have a `run`, in order,
    until one does not pass.
    """
    place = find()
    project = State(place)
    rules = policy.load(project)
    by = "command" if argv else None
    line = shlex.join(argv or ())
    stored = redaction.redact(line) if rules.record.arguments else redaction.without_arguments(argv or ())
    way = partial(spec.resolve, project, rules, by=by, checker=stored, criteria=criteria)
    every = [
        way(name, verdict=exit_code and "exit-code", read_only=read_only, timeout=timeout)
        for name in _names(names, argv, rules)
    ]
    # The verdict of a check without a command is made elsewhere, but it is signed here.
    reported = {
        terms.name: _reported_verdict(place, project, terms, to_sign=bool(key))
        for terms in every
        if terms.way.by in ("subagent", "external")
    }
    launch = running.Launch(argv or (), os.getcwd() if argv else None)
    if as_json:
        launch = launch._replace(stdout=partial(running.echo, descriptor=2))
    sign = checking.signer(project, key, [terms.name for terms in every])
    processes.adopt_orphans()
    results: list[Result] = []
    for terms in every:
        recorded = reported.get(terms.name) or running.run(place, project, terms, launch)
        result = recorded._replace(way=recorded.way._replace(checker=line)) if argv else recorded
        results.append(result)  # the caller, who typed the arguments, is shown them
        if not as_json:
            checking.show(result, _unusable(result, rules))
        sign(recorded)
        if result.outcome != verdict.PASS:
            break
    if as_json:  # the result that decided stands at the top, as it does for a single check
        output.document({**result.to_json(), "checks": [each.to_json() for each in results]})
    elif skipped := every[len(results) :]:
        output.say(f"Not run: {', '.join(terms.name for terms in skipped)}")
    return result.exit_code


def _reported_verdict(place: Repo | Location, project: State, terms: CheckSpec, *, to_sign: bool) -> Result:
    """Return the recorded verdict on this tree for a check without a command, or say how to get one."""
    tree_id = tree.working_tree(place, project).tree_id if to_sign and isinstance(place, Repo) else None
    if tree_id and (result := latest(project, terms.name, tree_id)):
        return result
    step = f"Report it with: {messages.command('begin', terms.name)}"
    if terms.way.checker:
        step = f"Have your agent start its `{terms.way.checker}` subagent."
    lacks = ", and no verdict on these files to sign" if to_sign else ""
    raise messages.Problem(f"The check {terms.name} has no command to run{lacks}.", (), step)


def _unusable(result: Result, rules: policy.Policy) -> list[str]:
    """Advice on a pass that was not made as the policy declares."""
    declared = rules.checks.get(result.name)
    passed = result.outcome == verdict.PASS and not result.dirty_submodules
    why = objection(result, declared, ()) if declared and passed else None
    return [f"no gate will take this as a pass of {result.name}: {why}"] if why else []


def _names(names: Sequence[str], argv: list[str] | None, rules: policy.Policy) -> Sequence[str]:
    if argv is not None and (not argv or len(names) > 1):
        raise click.UsageError("After at most one NAME, `--` must be followed by a command.")
    chosen = names or ([""] if argv else [name for name, check in rules.checks.items() if check.run])
    if not chosen:
        example = messages.command("check", "--exit-code", "--", "make", "test")
        if os.environ.get("PRE_COMMIT"):
            example = "give the hook `args: [--exit-code, --, make, test]` in .pre-commit-config.yaml"
        raise messages.Problem(
            "There is nothing to check: no policy here has a check with a `run`.", (), f"Name a command: {example}"
        )
    return chosen
