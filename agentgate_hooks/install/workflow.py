"""The workflow that `init --github` writes."""

from __future__ import annotations

import json
import re
from importlib import metadata
from string import Template

from agentgate_hooks.messages import Problem

PATH = ".github/workflows/agentgate.yml"
PLACEHOLDER = "__OWNER__/__REPOSITORY__@__COMMIT__"
"""No GitHub account's name can start with an underscore, so this runs nobody's code, and the job fails."""
_REPOSITORY = r"[A-Za-z0-9][\w-]*/[\w.-]+"
_ACTION = re.compile(rf"{_REPOSITORY}(/[\w.-]+)*@\w[\w./+-]*", re.A)
_CLONE_URL = re.compile(rf"(?:https|ssh)://(?:[^/@]+@)?github\.com/({_REPOSITORY}?)(?:\.git)?/?", re.A)
_CHECKOUT = "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1"
_COMMIT = re.compile("[0-9a-f]{40}")


class _Template(Template):
    delimiter = "%"


_TEXT = _Template("""\
# Make the job `agentgate` a required check. Keep its `if: always()`: GitHub counts a skipped job as a pass.
name: agentgate

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # `edited` includes a change of base
  pull_request_review:
    types: [submitted, edited, dismissed]
  merge_group:
  push:
    branches: [%branch]

permissions: {}

jobs:
  # The change's code runs in this job alone, and at once, so that reviewers see the results.
  checks:
    name: agentgate checks
    runs-on: ubuntu-latest
    permissions:
      contents: read # the history that the checkout lacks
      pull-requests: read # reviews
      actions: read # earlier runs on this commit
      checks: read # what passed in them, so that a review repeats no test
    outputs:
      verdicts: ${{ steps.run.outputs.verdicts }}
    steps:
      - uses: %checkout
        with:
          persist-credentials: false
      # Install what your checks need here.
      - id: run
        uses: %action
        with:
          base: %base
          run-checks: only

  # This job decides. It runs none of the change's code, so no check can fake an approval. Add no step to it.
  agentgate:
    name: agentgate
    needs: checks
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: read # the history that the checkout lacks
      pull-requests: read # reviews
    steps:
      - uses: %checkout
        with:
          persist-credentials: false
      - uses: %action
        with:
          base: %base
          run-checks: elsewhere
          verdicts: ${{ needs.checks.outputs.verdicts }}

  # GitHub keeps each earlier result for a commit, so those that a review has made outdated are run again.
  # This job holds the only write permission, and runs none of the change's code.
  refresh:
    name: refresh earlier runs
    needs: agentgate
    if: >-
      !cancelled() && github.event.pull_request
      && github.event.action != 'opened' && github.event.action != 'synchronize'
    runs-on: ubuntu-latest
    permissions:
      actions: write # to run them again
    steps:
      - uses: %action
        with:
          rerun-unless: ${{ needs.agentgate.result }}
""")


def text(base_branch: str, action: str | None) -> str:
    """Return the workflow. `action` is `owner/repo@ref`; by default, where this copy was installed from."""
    pattern = re.sub(r"[+!]", r"\\\g<0>", base_branch)  # a branch filter is a pattern
    literal = base_branch.replace("'", "''")
    base = f"${{{{ github.event_name == 'push' && '{literal}' || '' }}}}"
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in (("branch", pattern), ("base", base))}
    return _TEXT.substitute(quoted, action=_reference(action), checkout=_CHECKOUT)


def advice(action: str | None) -> list[str]:
    """Return what the user still has to do once the workflow is written."""
    reference, lines = _reference(action), []
    if reference == PLACEHOLDER:
        lines.append(
            f"{PATH} fails until it names the action. Put the GitHub repository that holds your copy of agentgate, "
            f"as OWNER/REPO@COMMIT, in each place that says {PLACEHOLDER}."
        )
    elif not action:
        lines.append(f"{PATH} uses {reference}, from which this agentgate was installed.")
    elif not _COMMIT.fullmatch(reference.rpartition("@")[2]):
        lines.append(f"Whoever can move {reference} decides what passes. A full commit id cannot be moved.")
    return [*lines, "On GitHub, make `agentgate` a required check, and have code owners review .github/."]


def _reference(action: str | None) -> str:
    if action is not None and not _ACTION.fullmatch(action):
        step = "Name the GitHub repository that holds your copy of agentgate, and a commit of it."
        raise Problem("The action must be given as OWNER/REPO@REF.", [action], step)
    return action or _installed_from() or PLACEHOLDER


def _installed_from() -> str | None:
    try:
        origin = json.loads(metadata.distribution("agentgate-hooks").read_text("direct_url.json") or "{}")
        repository, commit = _CLONE_URL.fullmatch(origin["url"]), origin["vcs_info"]["commit_id"]
    except (metadata.PackageNotFoundError, ValueError, LookupError, TypeError):
        return None
    is_known = _COMMIT.fullmatch(commit) and not origin.get("subdirectory")
    return f"{repository[1]}@{commit}" if repository and is_known else None
