"""Results as one line of text, to go from the job that runs the checks to the job that judges the approvals.

The first job runs the change's code, so nothing but results is taken from it.
"""

from __future__ import annotations

import base64
import hashlib
import json
import zlib
from collections.abc import Callable, Sequence

from agentgate_hooks.checks.results import Result
from agentgate_hooks.checks.verdict import PASS
from agentgate_hooks.ci.pull_request import PullState
from agentgate_hooks.messages import FAIL, Problem

MAX_LENGTH = 100_000
"""The text has to fit in one variable of a process."""
_MAX_UNPACKED = 16 * 2**20
_MAX_PATHS = 20


def is_settled_pass(result: Result) -> bool:
    """Whether another run on the same commit would find out nothing more."""
    return result.outcome == PASS and (result.earlier is None or result.earlier.completed)


def pack(
    states: Sequence[PullState], max_length: int = MAX_LENGTH, is_wanted: Callable[[Result], bool] = lambda _: True
) -> str:
    """Return the results, with the tests' output cut to fit. The text is empty if there are none, or none fits."""
    results = {_key(state, name): one for state in states for name, one in state.results.items() if is_wanted(one)}
    if not results:
        return ""
    for max_output in (max_length, 1000, 0):
        stored = {key: _shortened(result, max_output).to_json() for key, result in results.items()}
        if len(text := base64.b64encode(zlib.compress(json.dumps(stored).encode(), 9)).decode()) <= max_length:
            return text
    return ""


def add_results(states: Sequence[PullState], text: str) -> list[PullState]:
    """Return the states with those results of a text that are for their own commits and checks."""
    results, updated = _unpack(text), []
    for state in states:
        keys = {name: _key(state, name) for name in state.target.facts.checks if state.can_run(name)}
        own = {name: results[key]._replace(name=name) for name, key in keys.items() if key in results}
        updated.append(state._replace(results={**state.results, **own}))
    return updated


def _key(state: PullState, name: str) -> str:
    """Return a hash of all that a result depends on. The base's policy may change between two jobs."""
    from agentgate_hooks.gates import run_checks  # slow to load, and a job without checks needs none of it

    facts = state.target.facts
    commits = [state.settings.head, state.target.head, facts.change.start]
    declared = [facts.rules.checks[name], run_checks.spec_of(facts, name)]
    return hashlib.sha256(json.dumps([commits, declared], default=vars, sort_keys=True).encode()).hexdigest()


def _shortened(result: Result, max_output: int) -> Result:
    earlier = result.earlier and result.earlier._replace(output=result.earlier.output[:max_output])
    tests = result.tests and result.tests._replace(output=result.tests.output[:max_output])
    lists = {key: getattr(result, key)[:_MAX_PATHS] for key in ("changed", "made", "rewritten", "allowed", "needed")}
    return result._replace(earlier=earlier, tests=tests, **lists)


def _unpack(text: str) -> dict[str, Result]:
    if not text:
        return {}
    try:
        stored = json.loads(zlib.decompressobj().decompress(base64.b64decode(text), _MAX_UNPACKED))
        return {key: Result.from_json(result) for key, result in stored.items()}
    except (ValueError, KeyError, TypeError, AttributeError, zlib.error):
        step = "Give the `verdicts` output of the job that runs the checks, unchanged, and re-run all jobs."
        raise Problem("The verdicts of the checks cannot be read.", (), step, FAIL) from None
