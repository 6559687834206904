"""Restart a commit's earlier runs whose result a review has made outdated: GitHub goes on counting each of them."""

from __future__ import annotations

import time
from typing import Any, NamedTuple

from agentgate_hooks import record
from agentgate_hooks.ci.github.client import Client, RequestFailed, expecting
from agentgate_hooks.ci.github.event import PULL_EVENTS
from agentgate_hooks.ci.job import Restarted

MAX_RESTARTS = 20
_MAX_AGE = 30 * 24 * 3600
_RESULTS = {"success": "success", "failure": "failure", "cancelled": "failure", "timed_out": "failure"}
_MAX_POLLS, _POLL_INTERVAL = 24, 5
_TOO_OLD = (
    "An earlier run for this commit shows an outdated result, and GitHub re-runs none that is over 30 days old. "
    "Push a new commit, which keeps the approvals: git commit --allow-empty -m 'Run the checks again' && git push"
)


class _EarlierRun(NamedTuple):
    id: int
    is_running: bool
    result: str | None
    is_too_old: bool


def refresh(client: Client, result: str) -> Restarted:
    """Restart the runs that ended otherwise. Only older ones are awaited or restarted, so no two chase each other."""
    run = client.run
    if not run.event.pull or run.started_by == "github-actions[bot]":
        return Restarted([], [])
    checks_page = f"{run.server}/{run.repository}/pull/{run.event.pull.number}/checks"
    try:
        outdated = [earlier for earlier in _finished_runs(client) if earlier.result not in (result, None)]
    except RequestFailed as failure:
        return Restarted([], [_rerun_by_hand(checks_page, failure)])
    restarted = []
    warnings = [_TOO_OLD for earlier in outdated if earlier.is_too_old]
    for run_id in sorted(earlier.id for earlier in outdated if not earlier.is_too_old)[-MAX_RESTARTS:]:
        try:
            client.send("POST", f"actions/runs/{run_id}/rerun")
        except RequestFailed as failure:
            warnings.append(_rerun_by_hand(checks_page, failure))
        else:
            restarted.append(run_id)
            client.sleep(1)  # GitHub asks for a second between writes
    return Restarted(restarted, list(dict.fromkeys(warnings)))


def _rerun_by_hand(checks_page: str, failure: RequestFailed) -> str:
    why = "The token may lack `actions: write`, as a fork's always does." if failure.refused else failure.headline
    return f"Earlier runs for this commit may show an outdated result. Use `Re-run all jobs` on {checks_page}\n{why}"


def _finished_runs(client: Client) -> list[_EarlierRun]:
    """Return this workflow's earlier runs for the commit, after waiting a while for them to finish."""
    workflow = own_workflow(client)
    # One that is still going after that is in its checks, and reads the reviews again at their end.
    for _ in range(_MAX_POLLS):
        runs = _earlier_runs(client, workflow)
        if not any(earlier.is_running for earlier in runs):
            break
        client.sleep(_POLL_INTERVAL)
    return runs


def _earlier_runs(client: Client, workflow: str) -> list[_EarlierRun]:
    oldest, runs = record.timestamp(time.time() - _MAX_AGE), []
    with expecting("the earlier runs"):
        for row in runs_of_commit(client, workflow):
            if row["id"] < int(client.run.id):
                is_running, is_too_old = row["status"] != "completed", row.get("created_at", oldest) < oldest
                runs.append(_EarlierRun(int(row["id"]), is_running, _RESULTS.get(row["conclusion"]), is_too_old))
    return runs


def own_workflow(client: Client) -> str:
    with expecting("this run"):
        return str(client.get(f"actions/runs/{int(client.run.id)}")["path"].partition("@")[0])


def runs_of_commit(client: Client, workflow: str) -> list[Any]:
    """Return a workflow's runs for pull requests with this run's head."""
    rows = client.get_all(f"actions/runs?head_sha={client.run.event.head}", "workflow_runs")
    return [row for row in rows if row["path"].partition("@")[0] == workflow and row["event"] in PULL_EVENTS]
