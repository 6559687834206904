"""Go through a line's steps in every way that they could turn out, and collect the states in which it may end."""

from __future__ import annotations

import os
import time

from agentgate_hooks import spelling, state
from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.git_args.reader import GitReader
from agentgate_hooks.guard.git_args.risks import overwritten
from agentgate_hooks.guard.loss import losses, steps
from agentgate_hooks.guard.loss.repo_cache import RepoCache
from agentgate_hooks.guard.loss.sim_state import CommandFails, SimState
from agentgate_hooks.guard.loss.step_context import StepContext
from agentgate_hooks.guard.loss.worktree import Content
from agentgate_hooks.messages import Problem
from agentgate_hooks.shell.commands import (
    EITHER,
    FAILS,
    LEAVES,
    SUCCEEDS,
    UNKNOWN,
    Block,
    Command,
    Step,
    Unreadable,
    When,
    is_agentgate,
)
from agentgate_hooks.shell.programs import READ_ONLY

MAX_STATES = 200
_MAX_SIBLINGS = 200
_UNLIKELY = "unlikely"
"""The failure of a step that should succeed. What `||` does about it is judged; a plain `;` trusts the step."""
Outcome = tuple[SimState, str]


class Simulator:
    def __init__(self, line: GitReader, cache: RepoCache) -> None:
        self.line, self.cache = line, cache
        self.endings: list[SimState] = []
        self.refusal: Problem | None = None
        self.reached: list[GitCall] = []
        """The commands that may run in a repository that was there before the line."""

    def run(self) -> list[SimState]:
        """Return each state in which the line may end."""
        start = [(SimState(), SUCCEEDS)]
        ended = self._steps([Block(self.line.steps)], start)
        for doubt in self.line.guesses:  # it may run before all the rest, or after it
            self.endings += [sim for sim, _ in self._steps([doubt], start + ended)]
        sims = [*self.endings, *(sim for sim, status in ended if status != _UNLIKELY)]
        return [sim for sim, _ in _distinct([(sim, SUCCEEDS) for sim in sims])]

    def _steps(self, sequence: list[Step], outcomes: list[Outcome]) -> list[Outcome]:
        left: list[Outcome] = []
        for step in sequence:
            left += [outcome for outcome in outcomes if outcome[1] == LEAVES]
            outcomes = _distinct(self._step(step, [outcome for outcome in outcomes if outcome[1] != LEAVES]))
        return outcomes + left

    def _step(self, step: Step, outcomes: list[Outcome]) -> list[Outcome]:
        if isinstance(step, When):
            succeeded, failed, unlikely = (
                [it for it in outcomes if it[1] == status] for status in (SUCCEEDS, FAILS, _UNLIKELY)
            )
            if step.failed:
                self.endings += [sim for sim, _ in self._steps(step.failed, [(it, FAILS) for it, _ in unlikely])]
                unlikely = []
            return self._steps(step.succeeded, succeeded) + self._steps(step.failed, failed) + unlikely
        if isinstance(step, Block):
            ended = self._steps(step.steps, outcomes)
            return [(sim, it) for sim, status in ended for it in ((SUCCEEDS, FAILS) if status == LEAVES else [status])]
        sims = [sim for sim, _ in _distinct([(sim, "") for sim, status in outcomes if status != _UNLIKELY])]
        if isinstance(step, Command):
            return [outcome for sim in sims for outcome in self._command(step, sim)]
        return [(sim, status) for sim in sims for status in ((SUCCEEDS, FAILS) if step == EITHER else [step])]

    def _command(self, command: Command, sim: SimState) -> list[Outcome]:
        """Return the ways in which one command may turn out."""
        if time.monotonic() > self.line.deadline:
            raise Unreadable("judging it took too long")
        call = self.line.calls.get(command)
        if not call or command.outputs or overwritten(command):
            from agentgate_hooks.guard.loss import programs

            sim = after = sim.copy()
            blank = GitCall(Command(["git"], command.folder))

            def context_at(folder: str) -> StepContext | None:
                location = locate(folder.partition(UNKNOWN)[0])
                return StepContext(self.cache, after, blank, location) if _exists(after, location, folder) else None

            programs.redirect(command, context_at)
            if not call:
                programs.run(command, context_at)
        if call:
            return self._git(call, sim)
        if is_agentgate(command) and command.words[1:2] == ["snapshot"] and not sim.checkouts:
            kept = sim.copy()
            kept.exempt |= self._kept_by(command)
            return [(kept, SUCCEEDS), (sim, _UNLIKELY)]
        self.cache.no_writes_yet &= command.name in READ_ONLY and not command.outputs
        return [(sim, SUCCEEDS), (sim, _UNLIKELY if command.name in ("cp", "mv") else FAILS)]

    def _kept_by(self, command: Command) -> set[Content]:
        """Return the contents that an `agentgate snapshot` at the start of a line keeps."""
        words = [word for word in command.words[2:] if word != "--json"]
        if len(words) > 1 or UNKNOWN in "".join([command.folder, *words]) or "".join(words).startswith("-"):
            return set()
        line = GitReader(
            words[0] if words else "git reset --hard; git clean -fd :/", command.folder, self.line.deadline
        )
        line.read()
        sims = Simulator(line, self.cache).run()
        return {content for sim in sims for loss in losses.find(self.cache, sim) for _, content in loss.work}

    def _git(self, call: GitCall, before: SimState) -> list[Outcome]:
        step = steps.function(call.row.step) if call.row.step else None
        sim, statuses = before.copy(), {SUCCEEDS, _UNLIKELY}
        made = call.new_repository
        if made and UNKNOWN not in made and not os.path.lexists(os.path.join(made, ".git")):
            sim.new_roots |= {spelling.real(made)}
        locations = [
            it for it in self._locations(call) if it.root in self.cache.added or _exists(before, it, call.folder)
        ]
        self.cache.no_writes_yet &= bool(step or made) or call.row.harmless
        if not step or not locations or call.options.has("help"):
            return [(sim, SUCCEEDS), (before, _UNLIKELY if made else FAILS)]
        if any(it.root not in self.cache.added for it in locations):
            self.reached.append(call)
        for location in locations:
            context = StepContext(self.cache, sim, call, location)
            try:
                step(context)
            except CommandFails:
                if len(locations) == 1:
                    sure = self.cache.no_writes_yet and not call.cwd_unknown and UNKNOWN not in "".join(call.arguments)
                    return [(before, status) for status in ([FAILS] if sure else [FAILS, SUCCEEDS])]
            finally:
                self.refusal = self.refusal or context.refusal
            if context.stops_halfway:
                return [(sim, FAILS), (before, FAILS)]
            statuses = {SUCCEEDS, FAILS} if context.may_fail or call.cwd_unknown else statuses
        outcomes = [(sim if status == SUCCEEDS else before, status) for status in sorted(statuses)]
        if call.cwd_unknown:  # it may have run in some other repository
            outcomes.append((before, SUCCEEDS))
        return outcomes

    def _locations(self, call: GitCall) -> list[Location]:
        """Return the repositories in which a command may run. An unknown folder may be any of those nearby."""
        for root, added in self.cache.added.items():
            if f"{spelling.real(call.folder.partition(UNKNOWN)[0])}/".startswith(f"{root}/"):
                return [self.cache.add(root, added)]
        found = [call.location]
        if call.cwd_unknown:
            start = call.folder.partition(UNKNOWN)[0]
            # Only what stands for a whole name may be an absolute path.
            start = "" if start.endswith("/") or start == call.folder else spelling.real(start)
            found += [it for it in [locate(self.line.folder)] if it.root.startswith(start)]
            if not any(location.git_dir for location in found):
                siblings = (os.path.join(found[0].root, name) for name in state.names(found[0].root))
                found = [locate(path) for path in siblings if path.startswith(start)][:_MAX_SIBLINGS]
        return list({location.root: location for location in found}.values())


def _exists(sim: SimState, location: Location, folder: str) -> bool:
    """Return whether a folder is in a repository that was there before the line."""
    inside = os.path.join(spelling.real(folder.partition(UNKNOWN)[0]), "")
    new_roots = any(inside.startswith(f"{root}/") and len(root) >= len(location.root) for root in sim.new_roots)
    return location.git_dir is not None and os.path.isdir(location.root) and not new_roots


def _distinct(outcomes: list[Outcome]) -> list[Outcome]:
    """Return the outcomes without duplicates."""
    kept: list[Outcome] = []
    for sim, status in outcomes:
        if not any(status == other_status and sim.same(other) for other, other_status in kept):
            kept.append((sim, status))
        if len(kept) > MAX_STATES:
            raise Unreadable(f"its steps can turn out in more than {MAX_STATES} ways")
    return kept
