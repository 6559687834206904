"""GitLab CI. The job's variables say what to judge; GitLab's API is not used.

Only someone with write access can push a branch or tag of the project itself, so their unsigned answers count.
"""

from __future__ import annotations

from agentgate_hooks.ci import targets
from agentgate_hooks.ci.credentials import Token
from agentgate_hooks.ci.job import REPORT_FILES, Job
from agentgate_hooks.ci.origin import COMMIT_ID, Origin
from agentgate_hooks.ci.targets import PullRequest, Target
from agentgate_hooks.git import refs
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.messages import FAIL, Problem


class GitLabJob(Job):
    secret_variables = ("CI_JOB_TOKEN", "CI_DEPLOY_PASSWORD")
    file_variables = ("GITLAB_ENV",)
    workspace_variable = "CI_PROJECT_DIR"
    fetch_step = "Check that the base branch exists and that the job's token may read it. Then retry the job."
    unsigned_step = "A member runs {approve}, and pushes the branch with its file to this project."

    @property
    def default_reports(self) -> tuple[str | None, str | None]:
        return REPORT_FILES

    def validate(self) -> None:
        project = self.variables.get("CI_PROJECT_ID")
        if self.variables.get("CI_MERGE_REQUEST_PROJECT_ID", project) != project:
            headline = "This pipeline runs in a fork, whose branches and policy are not the project's."
            step = "Have a member of the project run it: `Run pipeline`, on the merge request's Pipelines tab."
            raise Problem(headline, (), step, FAIL)

    @property
    def token(self) -> Token:
        server = self.variables.get("CI_SERVER_URL", "").rstrip("/")
        return Token(self.variables.get("CI_JOB_TOKEN", ""), "gitlab-ci-token", server)

    def is_current(self, repo: Repo, tracking_ref: str) -> bool:
        return False  # a runner reuses its clone, and updates only the pipeline's own ref

    def head(self, repo: Repo) -> str:
        if self.variables.get("CI_MERGE_REQUEST_EVENT_TYPE") == "merged_result":
            return self._source_commit()
        return self._commit("CI_COMMIT_SHA")

    def find_targets(self, origin: Origin) -> list[Target]:
        head = self.head(origin.repo)
        if self.variables.get("CI_MERGE_REQUEST_IID"):
            return [self._merge_request(origin, head)]
        branch = self.base or self._required("CI_DEFAULT_BRANCH")
        if self.variables.get("CI_COMMIT_BRANCH") != branch:
            return [Target(targets.read_against(origin, head, origin.base(branch, head)), author_can_write=True)]
        if (source := self._required("CI_PIPELINE_SOURCE")) != "push":
            step = "Run this job for merge requests and pushes, or name an earlier commit with --base."
            raise Problem(f"A {source} pipeline on {branch} brings no change to judge.", (), step)
        before = self._commit("CI_COMMIT_BEFORE_SHA")
        return [Target(targets.read_push(origin, "" if refs.is_null(before) else before, head), author_can_write=True)]

    def _merge_request(self, origin: Origin, head: str) -> Target:
        source, branch = self._source_commit(), self._required("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
        origin.fetch_between(source, head)
        facts = targets.read_against(origin, source, origin.base(self.base or branch, source))
        project = self.variables.get("CI_PROJECT_ID")
        is_fork = self.variables.get("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", project) != project
        text = "\n\n".join(self.variables.get(f"CI_MERGE_REQUEST_{part}", "") for part in ("TITLE", "DESCRIPTION"))
        pull = PullRequest(int(self._required("CI_MERGE_REQUEST_IID")), "", source, branch, is_fork, text.strip())
        return Target(facts, pull, author_can_write=not is_fork)

    def _source_commit(self) -> str:
        """Return the merge request's own head. In merged results and merge trains, CI_COMMIT_SHA is a test merge."""
        is_merged = self.variables.get("CI_MERGE_REQUEST_EVENT_TYPE") in ("merged_result", "merge_train")
        return self._commit("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA" if is_merged else "CI_COMMIT_SHA")

    def _commit(self, name: str) -> str:
        if not COMMIT_ID.fullmatch(value := self._required(name)):
            raise Problem(f"{name} is not a commit id.", [value], "Leave it as GitLab sets it.")
        return value

    def _required(self, name: str) -> str:
        if not (value := self.variables.get(name)):
            raise Problem(f"This GitLab CI job has no {name}.", (), "Leave it as GitLab sets it.")
        return value
