"""Run a commit's earlier runs again where a review has overtaken their result: GitHub goes on counting each of them."""

from __future__ import annotations

from typing import NamedTuple

from agentgate_hooks.ci.github.client import Client, Failed, expecting
from agentgate_hooks.ci.github.event import OF_PULLS

RESULTS = ("success", "failure")
MOST = 20
_ENDINGS = {"success": "success", **dict.fromkeys(("failure", "cancelled", "timed_out"), "failure")}
_LOOKS, _PAUSE = 24, 5
_BY_HAND = "Earlier runs for this commit may show an outdated result. Use `Re-run all jobs` on "


class Refreshed(NamedTuple):
    restarted: list[int]
    warnings: list[str]


class _Earlier(NamedTuple):
    id: int
    is_running: bool
    result: str | None


def refresh(client: Client, result: str) -> Refreshed:
    """Only runs older than this one are waited for or restarted, so no two can chase each other."""
    run, done = client.run, Refreshed([], [])
    if not run.event.pull or run.started_by == "github-actions[bot]":
        return done
    try:
        for outdated in _outdated(client, result):
            client.send("POST", f"actions/runs/{outdated}/rerun")
            done.restarted.append(outdated)
            client.sleep(1)
    except Failed as failure:
        why = "The token lacks `actions: write`, as a fork's always does." if failure.refused else failure.headline
        done.warnings.append(f"{_BY_HAND}{run.server}/{run.repository}/pull/{run.event.pull.number}/checks\n{why}")
    return done


def _outdated(client: Client, result: str) -> list[int]:
    with expecting("this run"):
        workflow = client.get(f"actions/runs/{int(client.run.id)}")["path"].partition("@")[0]
    # One that is still going after all these looks is in its checks, and reads the reviews again at their end.
    for _ in range(_LOOKS):
        earlier = _earlier(client, workflow)
        if not any(one.is_running for one in earlier):
            break
        client.sleep(_PAUSE)
    return sorted(one.id for one in earlier if one.result not in (result, None))[:MOST]


def _earlier(client: Client, workflow: str) -> list[_Earlier]:
    with expecting("the earlier runs"):
        return [
            _Earlier(int(row["id"]), row["status"] != "completed", _ENDINGS.get(row["conclusion"]))
            for row in client.every(f"actions/runs?head_sha={client.run.event.head}", "workflow_runs")
            if row["path"].partition("@")[0] == workflow and row["event"] in OF_PULLS and row["id"] < int(client.run.id)
        ]
