"""Spare a review's run the checks that passed on the same commit.

The job that judges notes the passes in an annotation. It runs none of the change's code, so unlike a cache, that code
cannot write one for a later commit.
"""

from __future__ import annotations

from agentgate_hooks.ci import handover
from agentgate_hooks.ci.github import reruns
from agentgate_hooks.ci.github.client import Client, expecting
from agentgate_hooks.ci.github.event import Event
from agentgate_hooks.ci.github.log import WorkflowLog
from agentgate_hooks.ci.outcome import Outcome

JUDGING_JOB = "agentgate"
_LEAD = "For later runs on this commit: "
_MAX_LENGTH, _MAX_RUNS = 4000, 5


def note(event: Event, outcome: Outcome, log: WorkflowLog) -> None:
    states = [result.state for result in outcome.results]
    if event.pull and (text := handover.pack(states, _MAX_LENGTH, handover.is_settled_pass)):
        log.command("notice", _LEAD + text, title=_title(event))


def find(client: Client) -> str:
    """Return the passes that the latest run of this workflow noted for the commit. Raises RequestFailed."""
    event = client.run.event
    if not event.pull or not client.run.token:
        return ""
    with expecting("the earlier runs"):
        runs = sorted(int(row["id"]) for row in reruns.runs_of_commit(client, reruns.own_workflow(client)))
        for run_id in reversed(runs[-_MAX_RUNS:]):
            jobs = client.get_all(f"actions/runs/{run_id}/jobs?filter=all", "jobs")
            for job in (job for job in jobs if job["name"] == JUDGING_JOB and job["status"] == "completed"):
                check_run = int(job["check_run_url"].rpartition("/")[2])
                for row in client.get_all(f"check-runs/{check_run}/annotations"):
                    if row["title"] == _title(event):
                        return str(row["message"].removeprefix(_LEAD))
    return ""


def _title(event: Event) -> str:
    """It names the base, as a job's earlier steps run on a test merge, and so run that branch's code too."""
    assert event.pull
    return f"agentgate: passed for #{event.pull.number} into {event.branch}"
