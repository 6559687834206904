"""What the evaluation needs from a CI system. Used as it is, `Job` serves any system that names the base."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import messages
from agentgate_hooks.ci import targets
from agentgate_hooks.ci.credentials import Token
from agentgate_hooks.ci.log import Log
from agentgate_hooks.ci.origin import Origin, branch_name
from agentgate_hooks.ci.outcome import Outcome
from agentgate_hooks.ci.pull_request import ALWAYS, JobSettings, Reviews
from agentgate_hooks.ci.targets import Target
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import Problem

REPORT_FILES = ("agentgate-junit.xml", "agentgate-summary.md")


class Restarted(NamedTuple):
    restarted: list[int]
    """The ids of the earlier runs that were started again."""
    warnings: list[str]


class Options(NamedTuple):
    """What the command line says."""

    base: str = ""
    run_checks: str = ALWAYS
    accept_unsigned: bool = False
    verdicts: str = ""


class Job:
    """One run of `agentgate ci`. Only the constructor and `publish` must never raise."""

    log_type = Log
    secret_variables: Sequence[str] = ()
    """Hidden from checks, as is any variable that holds the token."""
    file_variables: Sequence[str] = ()
    """The variables that name files through which a step reports to the runner."""
    workspace_variable = ""
    """The variable that names the job's folder. Without one, that is the current folder."""
    can_hand_over = False
    """Whether one job can run the checks, and hand their results to another that judges."""
    fetch_step = "Check out the whole history, with the base branch. Then re-run the job."
    unsigned_step = (
        "If only people with write access can start this job, give it `--accept-unsigned`. "
        "Then run {approve} on this branch, commit the file that it writes and push."
    )
    """While the base lists nobody: how to get a yes where neither a review nor an unsigned answer counts."""

    def __init__(self, variables: Mapping[str, str], log_descriptor: int, options: Options) -> None:
        self.variables, self.options, self.base = variables, options, branch_name(options.base)
        self.log = self.log_type(log_descriptor)

    @property
    def default_reports(self) -> tuple[str | None, str | None]:
        """The JUnit file and the Markdown file to write. Run by mistake outside CI, it leaves none behind."""
        return REPORT_FILES if self.base else (None, None)

    def validate(self) -> None:
        """Raise a Problem if this job has no change to judge."""
        if not self.base:
            headline = "This is not a GitHub Actions job or a GitLab CI job, so the base must be named."
            step = f"Add `--base BRANCH`. On your own machine, run: {messages.command('verify')}"
            raise Problem(headline, (), step)

    @property
    def token(self) -> Token:
        return Token()

    def is_current(self, repo: Repo, tracking_ref: str) -> bool:
        """Whether the base as the checkout brought it may be used, should fetching it fail."""
        return True

    def head(self, repo: Repo) -> str:
        """Return the commit on which the checks run."""
        if not (commit := repo.commit("HEAD")):
            raise Problem("This checkout has no commit.", (), "Check out the change before this step.")
        return commit

    def settings(self, repo: Repo) -> JobSettings:
        enable = "Or run this job with `--run-checks true`."
        return JobSettings(self.head(repo), self.options.run_checks, enable, self.unsigned_step)

    def find_targets(self, origin: Origin) -> list[Target]:
        head = self.head(origin.repo)
        facts = targets.read_against(origin, head, origin.base(self.base, head))
        return [Target(facts, author_can_write=self.options.accept_unsigned)]

    def review_reader(self, origin: Origin, target: Target) -> Callable[[], Reviews]:
        """Return a function that reads a target's reviews. A second call, after the checks, must not start git."""
        return Reviews

    def runner_files(self) -> set[str]:
        """Return the files that the runner reads after this step. What a check writes to them is undone."""
        return {os.path.abspath(path) for name in self.file_variables if (path := self.variables.get(name))}

    def publish(self, outcome: Outcome) -> None:
        """Report the outcome in the system's own ways, beyond the log and the report files."""

    def earlier_passes(self) -> str:
        """Return, in the form of `handover`, the passes of an earlier run on this commit."""
        return ""

    def hand_over(self, verdicts: str, ok: bool) -> None:
        """Give the results to the job that judges. `ok` says that no check stands in a gate's way."""

    def restart_outdated(self, result: str) -> Restarted:
        """Start again the commit's earlier runs that did not end with this result."""
        raise Problem("This CI system has no earlier runs to restart.", (), "Leave out --rerun-unless.")
