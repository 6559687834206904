"""Go through a line's steps in every way that they could turn out, and collect the worlds in which it may end."""

from __future__ import annotations

import os
import time

from agentgate_hooks import state
from agentgate_hooks.git.location import Location, locate
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.git_args.reader import GitReader, new_repository
from agentgate_hooks.guard.git_args.risks import overwritten
from agentgate_hooks.guard.loss import losses, programs
from agentgate_hooks.guard.loss.present import Present
from agentgate_hooks.guard.loss.scene import Scene
from agentgate_hooks.guard.loss.steps import STEPS
from agentgate_hooks.guard.loss.worktree import Content
from agentgate_hooks.guard.loss.world import Fails, World
from agentgate_hooks.guard.prefilter import HARMLESS
from agentgate_hooks.guard.shell.commands import (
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
from agentgate_hooks.guard.shell.programs import READ_ONLY
from agentgate_hooks.messages import Problem

MAX_WORLDS = 200
_MAX_NEIGHBOURS = 200
_UNLIKELY = "unlikely"
"""The failure of a step that should succeed. What `||` does about it is judged; a plain `;` trusts the step."""
Outcome = tuple[World, str]


class Rehearsal:
    def __init__(self, line: GitReader, present: Present) -> None:
        self.line, self.present = line, present
        self.endings: list[World] = []
        self.refusal: Problem | None = None
        self.reached: list[GitCall] = []
        """The commands that may run in a repository that was there before the line."""

    def run(self) -> list[World]:
        start = [(World(), SUCCEEDS)]
        ended = self._steps([Block(self.line.steps)], start)
        for doubt in self.line.doubts:  # it may run before all the rest, or after it
            self.endings += [world for world, _ in self._steps([doubt], start + ended)]
        worlds = [*self.endings, *(world for world, status in ended if status != _UNLIKELY)]
        return [world for world, _ in _distinct([(world, SUCCEEDS) for world in worlds])]

    def _steps(self, steps: list[Step], outcomes: list[Outcome]) -> list[Outcome]:
        left: list[Outcome] = []
        for step in steps:
            left += [outcome for outcome in outcomes if outcome[1] == LEAVES]
            outcomes = _distinct(self._step(step, [outcome for outcome in outcomes if outcome[1] != LEAVES]))
        return outcomes + left

    def _step(self, step: Step, outcomes: list[Outcome]) -> list[Outcome]:
        if isinstance(step, When):
            succeeded, failed, unlikely = (
                [it for it in outcomes if it[1] == status] for status in (SUCCEEDS, FAILS, _UNLIKELY)
            )
            if step.failed:
                self.endings += [world for world, _ in self._steps(step.failed, [(it, FAILS) for it, _ in unlikely])]
                unlikely = []
            return self._steps(step.succeeded, succeeded) + self._steps(step.failed, failed) + unlikely
        if isinstance(step, Block):
            ended = self._steps(step.steps, outcomes)
            return [
                (world, it) for world, status in ended for it in ((SUCCEEDS, FAILS) if status == LEAVES else [status])
            ]
        worlds = [world for world, _ in _distinct([(world, "") for world, status in outcomes if status != _UNLIKELY])]
        if isinstance(step, Command):
            return [outcome for world in worlds for outcome in self._command(step, world)]
        return [(world, status) for world in worlds for status in ((SUCCEEDS, FAILS) if step == EITHER else [step])]

    def _command(self, command: Command, world: World) -> list[Outcome]:
        if time.monotonic() > self.line.deadline:
            raise Unreadable("judging it took too long")
        call = self.line.calls.get(command)
        if not call or command.outputs or overwritten(command):
            world = after = world.copy()
            blank = GitCall(Command(["git"], command.folder))

            def scene_at(folder: str) -> Scene | None:
                location = locate(folder.partition(UNKNOWN)[0])
                return Scene(self.present, after, blank, location) if _exists(after, location, folder) else None

            programs.redirect(command, scene_at)
            if not call:
                programs.run(command, scene_at)
        if call:
            return self._git(call, world)
        if is_agentgate(command) and command.words[1:2] == ["snapshot"] and not world.checkouts:
            kept = world.copy()
            kept.excused |= self._kept_by(command)
            return [(kept, SUCCEEDS), (world, _UNLIKELY)]
        self.present.settled &= command.name in READ_ONLY and not command.outputs
        return [(world, SUCCEEDS), (world, _UNLIKELY if command.name in ("cp", "mv") else FAILS)]

    def _kept_by(self, command: Command) -> set[Content]:
        """What an `agentgate snapshot` at the start of a line keeps."""
        words = [word for word in command.words[2:] if word != "--json"]
        if len(words) > 1 or UNKNOWN in "".join([command.folder, *words]) or "".join(words).startswith("-"):
            return set()
        line = GitReader(
            words[0] if words else "git reset --hard; git clean -fd :/", command.folder, self.line.deadline
        )
        line.read()
        worlds = Rehearsal(line, self.present).run()
        return {content for world in worlds for loss in losses.find(self.present, world) for _, content in loss.work}

    def _git(self, call: GitCall, before: World) -> list[Outcome]:
        step = STEPS.get(UNKNOWN if UNKNOWN in call.subcommand else call.subcommand)
        world, statuses = before.copy(), {SUCCEEDS, _UNLIKELY}
        made = new_repository(call)
        if made and UNKNOWN not in made and not os.path.lexists(os.path.join(made, ".git")):
            world.fresh |= {os.path.realpath(made)}
        locations = [
            it for it in self._locations(call) if it.root in self.present.added or _exists(before, it, call.folder)
        ]
        self.present.settled &= bool(step or made) or call.subcommand in HARMLESS
        if not step or not locations or call.options.has("help"):
            return [(world, SUCCEEDS), (before, _UNLIKELY if made else FAILS)]
        self.reached += [call] if any(it.root not in self.present.added for it in locations) else []
        for location in locations:
            scene = Scene(self.present, world, call, location)
            try:
                step(scene)
            except Fails:
                if len(locations) == 1:
                    sure = self.present.settled and not call.cwd_unknown and UNKNOWN not in "".join(call.arguments)
                    return [(before, status) for status in ([FAILS] if sure else [FAILS, SUCCEEDS])]
            finally:
                self.refusal = self.refusal or scene.refusal
            if scene.stops_halfway:
                return [(world, FAILS), (before, FAILS)]
            statuses = {SUCCEEDS, FAILS} if scene.may_fail or call.cwd_unknown else statuses
        outcomes = [(world if status == SUCCEEDS else before, status) for status in sorted(statuses)]
        return (
            [*outcomes, (before, SUCCEEDS)] if call.cwd_unknown else outcomes
        )  # it may have saved some other repository

    def _locations(self, call: GitCall) -> list[Location]:
        """Where a command may run. A folder that is not known may be any repository in sight."""
        for root, added in self.present.added.items():
            if f"{os.path.realpath(call.folder.partition(UNKNOWN)[0])}/".startswith(f"{root}/"):
                return [self.present.add(root, added)]
        found = [call.location]
        if call.cwd_unknown:
            start = call.folder.partition(UNKNOWN)[0]
            # Only what stands for a whole name may be an absolute path.
            start = "" if start.endswith("/") or start == call.folder else os.path.realpath(start)
            found += [it for it in [locate(self.line.folder)] if it.root.startswith(start)]
            if not any(location.git_dir for location in found):
                beside = (os.path.join(found[0].root, name) for name in state.names(found[0].root))
                found = [locate(path) for path in beside if path.startswith(start)][:_MAX_NEIGHBOURS]
        return list({location.root: location for location in found}.values())


def _exists(world: World, location: Location, folder: str) -> bool:
    """Whether a folder is in a repository that was there before the line."""
    inside = os.path.join(os.path.realpath(folder.partition(UNKNOWN)[0]), "")
    fresh = any(inside.startswith(f"{root}/") and len(root) >= len(location.root) for root in world.fresh)
    return location.git_dir is not None and os.path.isdir(location.root) and not fresh


def _distinct(outcomes: list[Outcome]) -> list[Outcome]:
    kept: list[Outcome] = []
    for world, status in outcomes:
        if not any(status == other_status and world.same(other) for other, other_status in kept):
            kept.append((world, status))
        if len(kept) > MAX_WORLDS:
            raise Unreadable(f"its steps can turn out in more than {MAX_WORLDS} ways")
    return kept
