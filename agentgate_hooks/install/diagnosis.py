"""Prove that each hook fires, by starting it the way its caller does."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.git import hooks
from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.install import edits, git_hooks, harnesses, json_text, setup
from agentgate_hooks.install.harnesses import Harness
from agentgate_hooks.record import reading

SESSION = "agentgate-doctor"
_ALWAYS_REFUSED = "git push --force agentgate-doctor HEAD:refs/heads/probe"
_RECENT = 5000


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str
    next_step: str = ""


class Diagnosis(NamedTuple):
    findings: list[Finding]
    advice: list[str]


def diagnose(repo: Repo) -> Diagnosis:
    project, advice = state.State(repo), list[str]()
    seen = _last_calls(project)
    findings = [_git(repo), _record(project), *_policy(repo, project, advice), *_git_hooks(repo)]
    for harness in harnesses.ALL:
        if finding := _harness(repo, harness):
            when = seen.get(harness.name)
            findings.append(finding._replace(detail=f"{finding.detail}; last called at {when}") if when else finding)
            if not when:
                advice.append(f"{harness.title} itself has not called its hook here lately. {harness.trust}".strip())
        elif harness.is_used(repo.root):
            advice.append(f"{harness.title} is not guarded here: {messages.command('init', '--harness', harness.name)}")
    return Diagnosis(findings, advice)


def _git(repo: Repo) -> Finding:
    version = repo.text("version")
    new_enough = [int(number) for number in re.findall(r"\d+", version)[:2]] >= [2, 39]
    return Finding("git", new_enough, version, "" if new_enough else "Install git 2.39 or later.")


def _record(project: state.State) -> Finding:
    try:
        record.append(project, "doctor", asked="whether the record can be written", answer="yes", by=record.THE_POLICY)
    except record.Unwritable as problem:
        return Finding("record", False, problem.facts[0], problem.next_step)
    return Finding("record", True, f"can be written in {project.shared('record')}")


def _policy(repo: Repo, project: state.State, advice: list[str]) -> Iterator[Finding]:
    try:
        rules, base = policy.load(project), find_base(repo)
    except messages.Problem as problem:
        yield Finding("policy", False, problem.headline, problem.next_step)
        return
    if not os.path.exists(os.path.join(repo.root, policy.PATH)):
        advice.append("There is no policy, so no gate holds. Checks and the guard work without one.")
        return
    yield Finding(
        "policy", True, f"{messages.count(len(rules.checks), 'check')}, {messages.count(len(rules.gates), 'gate')}"
    )
    if not (base and repo.resolve(f"{base.commit}:{policy.PATH}")):
        advice.append(f"The policy is not on {base.ref if base else 'a base branch'} yet, so a change can rewrite it.")
    if any(signer.keys for signer in (*rules.people.values(), *rules.agents.values())):
        found = shutil.which("ssh-keygen")
        yield Finding("ssh-keygen", bool(found), found or "is not on PATH", "" if found else "Install OpenSSH.")


def _git_hooks(repo: Repo) -> Iterator[Finding]:
    folder, again = setup.hooks_folder(repo), f"Run: {messages.command('init')}"
    if folder is None:
        yield Finding("git hooks", False, "core.hooksPath turns them off", "Run: git config --unset core.hooksPath")
        return
    for name in git_hooks.NAMES:
        if not hooks.reaches_agentgate(repo, name):  # a probe would run someone else's hook to its end
            yield Finding(f"git {name}", False, "does not call agentgate", again)
            continue
        entry, probing = hooks.entry(folder, name), repo.using(**{git_hooks.PROBE: "1"})
        if entry.endswith(".legacy"):  # pre-commit would go on to run all its hooks
            said = _started([entry], repo, {git_hooks.PROBE: "1"}) if os.access(entry, os.X_OK) else ""
        else:
            said = probing.start("-c", f"core.hooksPath={folder}", "hook", "run", name).finish()[2]
        version = re.search(r"^agentgate \S+$", said, re.MULTILINE)
        detail = f"fires {version[0]}" if version else f"does not fire: {said.strip() or 'it said nothing'}"
        yield Finding(f"git {name}", bool(version), detail, "" if version else again)


def _started(argv: list[str], repo: Repo, variables: dict[str, str], stdin: str = "") -> str:
    try:
        environment = {**os.environ, **variables}
        done = subprocess.run(
            argv, cwd=repo.root, env=environment, input=stdin.encode(), capture_output=True, timeout=30
        )
    except subprocess.TimeoutExpired:
        return "it gave no answer in 30 seconds"
    return os.fsdecode(done.stdout + done.stderr)


def _harness(repo: Repo, harness: Harness) -> Finding | None:
    """None where agentgate was never set up for it."""
    again = f"Run: {messages.command('init', '--harness', harness.name)}"
    text = edits.read(os.path.join(repo.root, harness.settings)) or ""
    if "agentgate" not in text:
        return None
    try:
        settings = json_text.parse(text)
    except json_text.Unreadable as error:
        return Finding(harness.title, False, f"{harness.settings}, {error}", "Correct the file.")
    entries = {event: next(harnesses.ours(settings.at(["hooks", event])), None) for event in harness.events}
    if missing := [event for event, entry in entries.items() if not entry]:
        return Finding(harness.title, False, f"has no hook for {', '.join(missing)}", again)
    if switch := _switched_off(repo, harness):
        return Finding(harness.title, False, f"its hooks are turned off in {switch}", "Turn them on there.")
    event, entry = next(iter(entries.items()))
    call = {"tool_name": "Bash", "tool_input": {"command": _ALWAYS_REFUSED}}
    probe = json.dumps({"session_id": SESSION, "hook_event_name": event, "cwd": repo.root, **call})
    said = _started(["sh", "-c", str(entry and harnesses.command_of(entry[1].value))], repo, {}, probe)
    if '"deny"' not in said:
        return Finding(
            harness.title, False, f"let a force push through: {said.strip() or 'it found no agentgate'}", again
        )
    return Finding(harness.title, True, "its hook refuses a force push")


def _switched_off(repo: Repo, harness: Harness) -> str | None:
    local = harness.settings.replace("settings.json", "settings.local.json")
    for name in (local, harness.settings, f"~/{harness.settings}"):  # the nearest one that says anything decides
        text = edits.read(os.path.join(repo.root, os.path.expanduser(name))) or ""
        if found := re.search(r'"disableAllHooks"\s*:\s*(\w+)|"hooksConfig"\s*:\s*\{[^}]*"enabled"\s*:\s*(\w+)', text):
            return name if found[1] == "true" or found[2] == "false" else None
    return None


def _last_calls(project: state.State) -> dict[str, str]:
    seen: dict[str, str] = {}
    for entry in islice(reading.newest_first(project), _RECENT):
        if entry["kind"] == "tool" and entry.get("session") != SESSION:
            seen.setdefault(entry.get("harness", ""), entry["time"])
    return seen
