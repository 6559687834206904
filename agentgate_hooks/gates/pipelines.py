"""The files that define a CI system's jobs. One that runs agentgate is a rule: editing it can switch gates off."""

from __future__ import annotations

import re
from collections.abc import Sequence

from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed

_PATTERNS = {
    "GitHub Actions, Forgejo, Gitea": r"\.(github|forgejo|gitea)/(workflows/[^/]+|actions/.+/action)\.ya?ml",
    "GitLab CI": r"(.*\.gitlab-ci|\.gitlab/.+)\.ya?ml",
    "Jenkins": r"(.*[/.])?Jenkinsfile(\.[^/]+)?",
    "Azure Pipelines": r"(.*/)?\.?azure-pipelines.*\.ya?ml",
    "Bitbucket Pipelines": r"bitbucket-pipelines\.ya?ml",
    "Buildkite": r"\.buildkite/.+",
    "CircleCI": r"\.circleci/.+",
    "Drone, Travis CI, Woodpecker": r"\.(drone|travis|woodpecker(/.+)?)\.ya?ml",
}
_PIPELINE_FILE = re.compile("|".join(_PATTERNS.values()), re.I)


def running_agentgate(repo: Repo, files: Sequence[Changed]) -> set[str]:
    """Return the changed pipeline files that mention agentgate, or used to."""
    pipelines = [file for file in files if _PIPELINE_FILE.fullmatch(file.path)]
    versions = [(path, side.oid) for path, old, new in pipelines for side in (old, new) if side]
    texts = repo.objects(oid for _, oid in versions)
    return {path for path, oid in versions if b"agentgate" in texts.get(oid, b"").lower()}
