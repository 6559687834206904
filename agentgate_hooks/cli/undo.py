from __future__ import annotations

import os
import time
from itertools import islice

import click

from agentgate_hooks import messages, policy, record
from agentgate_hooks.approvals import agent_env
from agentgate_hooks.cli import output
from agentgate_hooks.cli.restore import EMPTY, content_diff
from agentgate_hooks.git.disk import Disk
from agentgate_hooks.git.repo import require
from agentgate_hooks.guard.protected_paths import ProtectedPaths
from agentgate_hooks.policy.model import Checkpoints
from agentgate_hooks.state import State
from agentgate_hooks.store.checkpoints import capture, rebuild, undo
from agentgate_hooks.store.checkpoints.effects import Effect, Log
from agentgate_hooks.store.checkpoints.journal import UNDO, Call, Journal

_MAX_LISTED = 50


@click.command("undo")
@click.argument("words", nargs=-1, metavar="[ID] [PATH...]")
@click.option("--diff", is_flag=True, help="Only show what would be taken back.")
@click.option("--force", is_flag=True, help="Also overwrite files that have changed since.")
@click.option("--list", "listing", is_flag=True, help="Show the latest changes, or those to the paths.")
@output.json_option
def command(words: tuple[str, ...], diff: bool, force: bool, listing: bool, as_json: bool) -> int:
    """Take back an agent's latest change, or the one named.

    With paths, take back the latest change to each. Later work is left alone, and an undo can itself be taken back.
    """
    if gone := rebuild.find("."):
        return _rebuild(gone, as_json, only_show=diff or listing)
    with require().batched() as repo:
        project = State(repo)
        settings = _settings(project)
        problem = _checkpoint(project, settings, Call())
        log = Log(Journal(project), repo, may_unpack=not (diff or listing or project.is_sandboxed()))
        call_id, paths = _read_arguments(words, log)
        if listing:
            _list(log, paths, as_json)
            return messages.PASS
        plans = [undo.plan(log, effect, force=force) for effect in log.choose(call_id, paths)]
        if not plans:
            raise _nothing_found(paths, settings.enabled)
        if diff:
            _show(log, plans, as_json)
            return messages.PASS
        if problem and force:  # what is overwritten would be lost
            raise problem
        _refuse_changing_own_files(project, plans)
        own_call = Call(UNDO)
        for plan in plans:
            undo.apply(log, plan)
        changed = any(plan.files or plan.needs_git_folder() for plan in plans)
        can_go_back = changed and not problem and not _checkpoint(project, settings, own_call)
    asked = f"undo {plans[0].effect.call.id}"
    record.append(project, "restore", asked=asked, answer="done", by=record.THE_POLICY, required=False)
    return _report(project, plans, own_call.id if can_go_back else None, as_json)


def _refuse_changing_own_files(project: State, plans: list[undo.Plan]) -> None:
    """Refuse an agent's undo of a person's edit to agentgate's own files. It may undo a call's edit to them."""
    paths = [path for plan in plans if plan.effect.call.tool in ("", UNDO) for path in plan.files]
    if agent_env.agent():
        absolute = [os.path.join(project.root, path) for path in paths]
        if refusal := ProtectedPaths(project.root).refuse_writing(absolute):
            raise refusal


def _settings(project: State) -> Checkpoints:
    try:
        return policy.load(project).checkpoints
    except (messages.Problem, OSError):  # the broken policy may be what is to be taken back
        return policy.last_valid(project).checkpoints


def _checkpoint(project: State, settings: Checkpoints, call: Call) -> messages.Problem | None:
    """Take a checkpoint, or return why not. A full disk must not stand between a person and their work."""
    if not settings.enabled:
        return messages.Problem(f"{policy.PATH} turns checkpoints off, so what is overwritten would be lost.")
    try:
        capture.take(project, settings, call, begins=False)
    except (messages.Problem, OSError) as error:
        return messages.as_problem(error)
    return None


def _read_arguments(words: tuple[str, ...], log: Log) -> tuple[str | None, list[str]]:
    """Return the id, if the first word is one, and the paths as seen from the root."""
    call_id = words[0] if words and any(call.id == words[0] for call in log.calls()) else None
    paths = []
    for word in words[1:] if call_id else words:
        folder, name = os.path.split(os.path.abspath(word))
        path = os.path.relpath(os.path.join(os.path.realpath(folder), name), log.repo.root)
        if path.split("/")[0] == "..":
            raise messages.Problem(f"{word} is outside the project, so no checkpoint has it.")
        paths.append("" if path == "." else path)
    return call_id, paths


def _nothing_found(paths: list[str], enabled: bool) -> messages.Problem:
    about = f"No checkpoint has this id or a change to this path: {', '.join(paths)}"
    headline = about if paths else "No call has changed anything that could be taken back."
    facts = [] if enabled else [f"{policy.PATH} turns checkpoints off"]
    return messages.Problem(headline, facts, f"List the changes: {messages.command('undo', '--list')}", messages.FAIL)


def _when(call: Call) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(call.time))


def _described(effect: Effect) -> dict[str, object]:
    call = effect.call
    return {
        "id": call.id,
        "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(call.time)),
        "tool": call.tool or None,
        "session": call.session or None,
        "files": sorted(effect.files),
        "changes": effect.summary(),
    }


def _list(log: Log, paths: list[str], as_json: bool) -> None:
    effects = filter(None, (effect.only(paths) for effect in log.effects())) if paths else log.effects()
    latest = list(islice(effects, _MAX_LISTED))
    if as_json:
        output.document({"checkpoints": [_described(effect) for effect in latest]})
        return
    for effect in latest:
        what = ", ".join(messages.truncate(effect.summary(), 4)) or "moved refs"
        output.say(f"{effect.call.id}  {_when(effect.call)}  {effect.call.tool or '(no call)':9}  {what}")
    if not latest:
        output.say("No checkpoint has a change.")


def _show(log: Log, plans: list[undo.Plan], as_json: bool) -> None:
    on_disk, files = Disk(log.repo.root), {}
    for plan in plans:
        for path, (before, now) in plan.files.items():
            status = on_disk.status(path)
            files[path] = [
                f"--- {path} ({'now' if now else 'absent'})",
                f"+++ {path} ({'undone' if before else 'absent'})",
            ]
            if before and now and before.entry.oid == now.entry.oid:
                files[path].append("only its permissions differ")
                continue
            current = on_disk.blob(path, status) if status else EMPTY
            files[path] += content_diff(current, undo.read(log, before, path) if before else EMPTY)
    others = [line for plan in plans for line in undo.describe_history(plan)]
    skipped = {name: why for plan in plans for name, why in plan.skipped.items()}
    if as_json:
        output.document({"id": plans[0].effect.call.id, "files": files, "also": others, "skipped": skipped})
        return
    lines = [line for file in files.values() for line in file] + [f"would restore {one}" for one in others]
    for line in lines + [f"would leave {name}: {why}" for name, why in skipped.items()] or ["Nothing differs."]:
        output.say(line.expandtabs())


def _report(project: State, plans: list[undo.Plan], own_id: str | None, as_json: bool) -> int:
    restored = [path for plan in plans for path, (before, _) in plan.files.items() if before]
    removed = [path for plan in plans for path, (before, _) in plan.files.items() if not before]
    others = [line for plan in plans for line in undo.describe_history(plan)]
    skipped = {name: why for plan in plans for name, why in plan.skipped.items()}
    call = plans[0].effect.call
    if as_json:
        results = {"restored": restored, "removed": removed, "also": others, "skipped": skipped}
        output.document({"id": call.id, **results, "undo": own_id})
        return messages.FAIL if skipped else messages.PASS
    for verb, names in (("Restored", restored + others), ("Removed", removed)):
        if names:
            output.say(f"{verb} {', '.join(messages.truncate(names))}.")
    if own_id:
        output.say(f"To take that back: {messages.command('undo', own_id)}")
    elif not (restored or removed or others or skipped):
        output.say(f"Everything is already as it was before {call.id}.")
    if skipped:
        facts = messages.truncate([f"{name}: {why}" for name, why in skipped.items()])
        output.refuse(messages.Problem("Not everything was taken back.", facts, _next_step(project, plans)))
    return messages.FAIL if skipped else messages.PASS


def _next_step(project: State, plans: list[undo.Plan]) -> str:
    steps = []
    for plan in plans:
        call_id = plan.effect.call.id
        if changed := [
            path for path, why in plan.skipped.items() if why == undo.CHANGED_SINCE and path in plan.effect.files
        ]:
            paths = [os.path.relpath(os.path.join(project.root, path)) for path in changed[:20]]
            steps.append(
                f"To overwrite the later changes: {messages.command('undo', '--force', '--', call_id, *paths)}"
            )
        if undo.SANDBOXED in plan.skipped.values():
            steps.append(f"Run this outside the sandbox: {messages.command('undo', call_id)}")
    return "\n".join(steps)


def _rebuild(journal: Journal, as_json: bool, *, only_show: bool) -> int:
    root = journal.project.root
    lost = [] if only_show else rebuild.run(journal)
    if as_json:
        output.document({"project": root, "rebuilt": not only_show, "skipped": dict.fromkeys(lost, undo.NOT_KEPT)})
    elif only_show:
        output.say(f"The repository at {root} is gone. To bring it back: {messages.command('undo')}")
    else:
        output.say(f"Restored the project at {root} from its latest checkpoint.")
        output.say(f"git's hooks were not kept. To install agentgate's again: {messages.command('init')}")
    if lost and not as_json:
        output.refuse(messages.Problem("Some files were too large to keep.", messages.truncate(lost)))
    return messages.FAIL if lost else messages.PASS
