"""The CI systems that agentgate recognises. Their pipeline files are listed in gates/pipelines.py."""

from __future__ import annotations

from collections.abc import Mapping

from agentgate_hooks.ci.github.job import GitHubJob
from agentgate_hooks.ci.gitlab import GitLabJob
from agentgate_hooks.ci.job import Job

# Each system, with the variables of which any one shows that it is running this job.
SYSTEMS: Mapping[type[Job], tuple[str, ...]] = {
    GitHubJob: ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH"),
    GitLabJob: ("GITLAB_CI",),
}


def detect(variables: Mapping[str, str]) -> type[Job]:
    return next((system for system, names in SYSTEMS.items() if any(map(variables.get, names))), Job)
