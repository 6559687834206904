"""Run a check on a tree that the working tree does not hold, in a scratch checkout."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Collection, Mapping
from typing import NamedTuple

from agentgate_hooks import messages, record, state
from agentgate_hooks.checkouts import python_imports
from agentgate_hooks.checkouts.scratch import Checkout
from agentgate_hooks.checks import environment, process, results, running, verdict
from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.session import CheckSpec
from agentgate_hooks.record import redaction


class Scratch(NamedTuple):
    checkout: Checkout
    project: state.State
    setup: str | None
    """The policy's command for a new checkout."""
    left_out: Collection[str] = ()
    """Ignored files that the checkout must not get."""

    def run(self, spec: CheckSpec, tree_id: str, launch: running.Launch) -> Result:
        """Return the recorded result. It is `unchecked` if the checkout cannot be made."""
        inherited = environment.inherited() if launch.environment is None else launch.environment
        try:
            repo = self.checkout.update(
                tree_id, self.left_out, self.setup, lambda: self._set_up(spec, inherited, launch)
            )
            source = self.checkout.source
            others = [source.root, *python_imports.other_checkouts(source, inherited)]
            folder = launch.cwd and os.path.join(repo.root, os.path.relpath(launch.cwd, source.root))
            variables = self.checkout.environment(inherited)
            launch = launch._replace(environment=variables, other_checkouts=others, cwd=folder)
        except (OSError, messages.Problem) as error:
            problem = messages.as_problem(error)
            reason = f"No scratch checkout could be made: {problem.headline}"
            result = Result(spec.name, verdict.UNCHECKED, reason, tree_id, spec.way, record.timestamp())
            cause = verdict.INTERRUPTED if isinstance(error, _Interrupted) else verdict.NOT_STARTED
            result = result._replace(facts=problem.facts, next_step=problem.next_step, cause=cause)
            results.write(self.project, result, required=False, **spec.context)
            return result
        return running.run(repo, self.project.of_checkout(repo), spec._replace(scratch_tree=tree_id), launch)

    def _set_up(self, spec: CheckSpec, inherited: Mapping[str, str], launch: running.Launch) -> None:
        assert self.setup
        launch.tell("preparing a new scratch checkout with `setup`")
        printed, variables = bytearray(), self.checkout.environment(inherited)
        variables.pop("UV_NO_SYNC", None)
        ended = process.run(
            ["sh", "-c", self.setup],
            cwd=self.checkout.root,
            environment=variables,
            timeout=spec.check.timeout,
            stdout=printed.extend,
            stderr=printed.extend,
            stdin=subprocess.DEVNULL,
        )
        if ended.interrupted:
            launch.interrupted(ended.interrupted)
            raise _Interrupted("`setup` was interrupted.", (), "Run the check again.")
        if ended.status or ended.timed_out:
            lines = redaction.redact(printed[-4000:].decode(errors="replace"), variables).splitlines()[-10:]
            headline = "`setup` ran out of time." if ended.timed_out else f"`setup` exited with {ended.status}."
            raise messages.Problem(headline, lines, "Put that right, then run the check again.")


class _Interrupted(messages.Problem):
    pass
