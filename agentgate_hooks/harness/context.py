"""What every rule needs while one event is handled: the project, its policy, the clock and who is calling."""

from __future__ import annotations

import os
import time

from agentgate_hooks import harness_specs, messages, policy, state
from agentgate_hooks.git.location import locate
from agentgate_hooks.hook_specs import PROBE_SESSION, PROJECT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Adapter
    from agentgate_hooks.harness.events import Event

TIMEOUT_SECONDS = 8.5
GUARD_SECONDS = 6.0
LONG_SECONDS = 50.0
"""For fingerprints and gates. The installed settings give a hook 60."""


class Clock:
    def __init__(self) -> None:
        self.began = time.monotonic()
        self.deadline = self.began + TIMEOUT_SECONDS
        self.guard_deadline = self.began + GUARD_SECONDS
        self.must_decide = False
        """The call is known to need a yes or an open gate, so an error from here on refuses it."""

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def extend(self) -> float:
        """Allow the longer time, and return the moment by which git must have answered."""
        self.deadline = self.began + LONG_SECONDS
        return self.deadline - 3


class Context:
    """An agent's dealings with one project, through a harness's hook or through the shield."""

    session = agent_id = call_id = route = ""
    """As in `Event`, where there is one."""
    runs_git_hooks = takes_context_before_call = True
    is_repeat = False
    """Another setting has already delivered this event."""
    is_guest = False
    """Only the user's settings bring agentgate to this project, and it has kept nothing here yet."""

    def __init__(self, project: state.State, clock: Clock, harness: str, agent: str) -> None:
        self.project, self.clock = project, clock
        self.harness, self.agent = harness, agent
        """For the record: the harness's name, and the agent as a person would call it."""
        self.rules, self.policy_advice = _load_policy(project)

    def profile(self, subagent: str) -> str | None:
        """Return the policy's name for this subagent's profile, whatever the letter case."""
        profiles = self.rules.permissions.profiles if self.rules.permissions else {}
        return next((name for name in profiles if name.lower() == subagent.lower()), None)

    def record(self, kind: str, asked: str, answer: str, by: str, **details: object) -> list[str]:
        """Add an entry, and return advice if that fails. The guard still judges without a record."""
        from agentgate_hooks import record

        if self.session == PROBE_SESSION:  # no agent made this call
            return []
        details.update(agent=self.agent, harness=self.harness, session=self.session[:100])
        if (item := os.environ.get("AGENTGATE_ITEM", "")).isdecimal():
            details["item"] = int(item)
        try:
            record.append(self.project, kind, asked=asked[:200], answer=answer, by=by, wait=2, **details)  # type: ignore[arg-type]
        except record.Unwritable as problem:
            return [f"agentgate could not record this call: {problem.facts[0]}"]
        return []


class Hook(Context):
    """The context of one event of a harness."""

    def __init__(self, event: Event, adapter: Adapter, clock: Clock) -> None:
        project = _find_project(event.cwd, adapter.name)
        super().__init__(project, clock, adapter.name, f"{adapter.title} {event.agent_type}".strip())
        self.event, self.adapter = event, adapter
        self.session, self.call_id, self.route = event.session, event.call_id, event.route
        self.agent_id, self.runs_git_hooks = event.agent_id, adapter.runs_git_hooks
        self.takes_context_before_call = adapter.takes_context_before_call
        self.is_guest = event.scope != PROJECT and not (os.path.isdir(project.folder) or _has_policy(project.root))


def _load_policy(project: state.State) -> tuple[policy.Policy, list[str]]:
    try:
        return policy.load(project), []
    except (messages.Problem, OSError) as error:
        advice = f"The guard goes by the last valid policy. {messages.as_problem(error).headline}"
        return policy.last_valid(project), [advice]


def _find_project(folder: str, harness: str) -> state.State:
    """Return the project around the folder; or the session's, if the agent has gone to where there is no policy."""
    here = locate(folder)
    if not _has_policy(here.root) and (session_folder := _session_folder(harness)):
        session_project = locate(session_folder)
        if _has_policy(session_project.root):
            return state.State(session_project)
    return state.State(here)


def _has_policy(root: str) -> bool:
    return os.path.exists(os.path.join(root, policy.PATH))


def _session_folder(harness: str) -> str:
    if not harness_specs.BY_NAME[harness].project_variable:
        return "."
    # Any of them: a harness also sets those of the others whose settings it runs.
    return next(filter(None, map(os.environ.get, harness_specs.PROJECT_VARIABLES)), "")
