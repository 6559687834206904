"""The loss test from end to end, and its refusals."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from agentgate_hooks import messages, spelling
from agentgate_hooks.git import versions
from agentgate_hooks.guard.git_args import risks
from agentgate_hooks.guard.git_args.call import GitCall
from agentgate_hooks.guard.git_args.reader import GitReader
from agentgate_hooks.guard.loss import losses
from agentgate_hooks.guard.loss.losses import Loss
from agentgate_hooks.guard.loss.repo_cache import RepoCache
from agentgate_hooks.guard.loss.simulator import Simulator
from agentgate_hooks.guard.model import Decision
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.policy.model import Guard
from agentgate_hooks.shell.commands import UNKNOWN

_MAX_QUOTED = 4000


def judge(line: GitReader, cache: RepoCache, rules: Guard) -> Decision:
    """Simulate a line, and refuse it if any way that it can end loses work."""
    simulator = Simulator(line, cache)
    sims = simulator.run()
    if refusal := _by_policy(simulator.reached, rules) or simulator.refusal:
        return Decision(refusal)
    note = "As things stand, it overwrites no uncommitted work and drops no commit."
    for sim in sims:
        found = losses.find(cache, sim)
        if lost := [loss for loss in found if loss.lost]:
            return Decision(_refusal(line, lost))
        if found:
            note = "Any work that it overwrites has a copy in a file, the index, the stash, a ref or a snapshot."
    return Decision(notes=[note])


def _by_policy(calls: list[GitCall], rules: Guard) -> Problem | None:
    """Return the refusal of `shared_tree` or `refuse: always`, which do not depend on what would be lost."""
    for call in calls:
        if rules.shared_tree and risks.touches_all_files(call):
            return Problem(
                "Agents share this working tree, and this command would sweep up the others' edits.",
                [str(call.command)],
                "Name your own paths: git add PATH, git stash push -- PATH, git checkout -- PATH.",
                FAIL,
            )
        if rules.refuse == "always" and risks.always_refused(call):
            return Problem(
                "The policy refuses this command whatever the state of the repository.",
                [str(call.command), "guard: {refuse: always}"],
                "Put changes aside with `git stash push -u -- PATH`, undo a commit with `git revert`, or ask a person.",
                FAIL,
            )
    return None


def _refusal(line: GitReader, lost: list[Loss]) -> Problem:
    facts = messages.truncate([fact for loss in lost for fact in _facts(loss, line.folder)])
    risky = [call for call in line.calls.values() if risks.could_lose(call)]
    hints = []
    if any(call.command.guessed for call in risky):
        hints.append(
            "Part of the line could not be read for certain, so text that looks like a git command counts as one."
        )
    elif any(call.cwd_unknown or UNKNOWN in "".join(call.arguments) for call in risky):
        hints.append(
            "An argument or a folder is not known beforehand, so the widest reading counts. Spell it out if you can."
        )
    if ";" in line.text.replace("\n", ";") and any(
        it.subcommand in ("commit", "stash", "push") for it in line.calls.values()
    ):
        hints.append(
            "If an earlier step is meant to save this, join the steps with && so that its failure stops the rest."
        )
    step = f"Commit it, or keep a copy with this, after which the same command passes:\n  {snapshot_command(line.text)}"
    return Problem("This command would destroy work that nothing else holds.", facts, "\n".join([*hints, step]), FAIL)


def snapshot_command(text: str) -> str:
    """Return the snapshot command that lets a line pass, in a form that can be pasted."""
    if len(text) > _MAX_QUOTED:
        return f"{messages.command('snapshot', '-')}    # with the command on standard input"
    if text.isprintable():
        words = ["--", text] if text.startswith("-") else [text]
        return messages.command("snapshot", *words)
    text = re.sub("[\ud800-\udc7f\udd00-\udfff]", "?", text)  # JSON can spell these, but no argument can hold them
    safe = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in "\\'" else f"\\x{byte:02x}" for byte in os.fsencode(text)
    )
    return f"{messages.command('snapshot')} $'{''.join(safe)}'".replace("\\x0a", "\\n")


def _facts(loss: Loss, folder: str) -> Iterator[str]:
    """Yield the line of a refusal that names one loss."""
    real = loss.worktree
    inside = f"{spelling.real(folder)}/".startswith(real.disk.root)
    where = "" if inside else os.path.relpath(real.root, spelling.real(folder)) + "/"
    paths = ", ".join(messages.truncate([where + path for path in loss.lost], 5))
    if loss.kind == losses.STASHED:
        entry = versions.describe(real.repo, loss.content).partition(" ")[2]
        yield f"{loss.name} ({entry}): {paths}"
    elif loss.kind == losses.COMMITS:
        newest = versions.describe(real.repo, loss.content)
        name = loss.name.removeprefix("refs/heads/")
        yield f"{messages.count(len(loss.commits), 'commit')} on {name} only, up to {newest[:80]}: {paths}"
    elif loss.kind == losses.STAGED:
        if real.files[loss.name] != loss.content:
            yield f"{paths} (staged version)"
    elif real.files[loss.name] == real.staged.get(loss.name):
        yield f"{paths} (staged)"
    else:
        yield f"{paths} ({'edited' if real.staged.get(loss.name) or real.committed[loss.name] else 'not tracked'})"
