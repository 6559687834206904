"""A job in GitHub Actions."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from agentgate_hooks import messages, state
from agentgate_hooks.ci.credentials import Token
from agentgate_hooks.ci.github import check_run, event, kept_passes, publishing, reruns, targets
from agentgate_hooks.ci.github.client import Client, RequestFailed
from agentgate_hooks.ci.github.log import WorkflowLog
from agentgate_hooks.ci.github.reviews import ReviewReader
from agentgate_hooks.ci.job import Job, Restarted
from agentgate_hooks.ci.origin import Origin
from agentgate_hooks.ci.outcome import Outcome
from agentgate_hooks.ci.pull_request import ELSEWHERE, NEVER, JobSettings, Reviews
from agentgate_hooks.ci.targets import Target
from agentgate_hooks.git import history
from agentgate_hooks.git.repo import Repo

_RUNNER_FOLDER = "_runner_file_commands"


class GitHubJob(Job):
    log: WorkflowLog
    log_type = WorkflowLog
    secret_variables = (
        *event.TOKEN_VARIABLES,
        "INPUT_TOKEN",
        "ACTIONS_RUNTIME_TOKEN",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    )
    file_variables = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")
    can_hand_over = True
    workspace_variable = "GITHUB_WORKSPACE"
    fetch_step = "Give the job a token with `contents: read`, or check out with `fetch-depth: 0`. Then re-run it."
    unsigned_step = "Bring these commits by a pull request, and have someone with write access approve it."

    @cached_property
    def client(self) -> Client:
        return Client(event.read(self.variables))

    @property
    def default_reports(self) -> tuple[str | None, str | None]:
        return None, None

    def validate(self) -> None:
        _ = self.client  # reads the event

    @property
    def token(self) -> Token:
        return Token(self.client.run.token, "x-access-token", self.client.run.server)

    def is_current(self, repo: Repo, tracking_ref: str) -> bool:
        # A re-run's shallow checkout brings only what the first attempt saw.
        return not self.client.run.is_rerun or (not history.is_shallow(repo) and bool(repo.commit(tracking_ref)))

    def head(self, repo: Repo) -> str:
        return self.client.run.event.head

    def settings(self, repo: Repo) -> JobSettings:
        settings = super().settings(repo)._replace(reviews_on="GitHub")
        # That event has secrets and a token that can write, even for a fork, so none of the change's code may run.
        if self.client.run.event.name == event.PULL_TARGET:
            return settings._replace(run_checks=NEVER, enable_checks="Or run this job on `pull_request`.")
        return settings._replace(enable_checks="Or run this job with `run-checks: true`.")

    def find_targets(self, origin: Origin) -> list[Target]:
        return targets.find(origin, self.client, self.base)

    def review_reader(self, origin: Origin, target: Target) -> Callable[[], Reviews]:
        return ReviewReader(origin, self.client, target, target.pull).read if target.pull else Reviews

    def runner_files(self) -> set[str]:
        named = super().runner_files()
        # The action as a whole has such files too, beside this step's, and the runner reads them later.
        folders = {folder for folder in map(os.path.dirname, named) if os.path.basename(folder) == _RUNNER_FOLDER}
        return named | {os.path.join(folder, name) for folder in folders for name in state.names(folder)}

    def publish(self, outcome: Outcome) -> None:
        if self.options.run_checks == ELSEWHERE and outcome.results:
            kept_passes.note(self.client.run.event, outcome, self.log)
        publishing.publish(outcome, self.variables, self.log)
        with suppress(messages.Problem):  # an event that cannot be read, which the outcome reports
            self.log.say(check_run.post(self.client, outcome))

    def earlier_passes(self) -> str:
        try:
            return kept_passes.find(self.client)
        except RequestFailed as failure:
            self.log.say(f"No earlier pass is used; that takes `actions: read` and `checks: read`. {failure.headline}")
            return ""

    def hand_over(self, verdicts: str, ok: bool) -> None:
        publishing.append("GITHUB_OUTPUT", f"ok={str(ok).lower()}\nverdicts={verdicts}\n", self.variables, self.log)

    def restart_outdated(self, result: str) -> Restarted:
        done = reruns.refresh(self.client, result)
        self.log.say(f"Restarted {messages.count(len(done.restarted), 'earlier run')}.")
        for warning in done.warnings:
            self.log.command("warning", warning, title="agentgate")
        return done
