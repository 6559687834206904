"""Test that each hook runs, by starting it the way its caller does."""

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
from agentgate_hooks.hook_specs import GIT_HOOKS, PROBE_SESSION
from agentgate_hooks.install import edits, git_config, git_hooks, harnesses, json_text, setup
from agentgate_hooks.install.harnesses import Harness
from agentgate_hooks.record import reading

_ALWAYS_REFUSED = "git push --force agentgate-doctor HEAD:refs/heads/probe"
_RECENT_ENTRIES = 5000


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str
    next_step: str = ""


class Diagnosis(NamedTuple):
    findings: list[Finding]
    advice: list[str]


def diagnose(repo: Repo) -> Diagnosis:
    project = state.State(repo)
    findings, advice = _policy(repo, project)
    findings = [_git(repo), _record(project), *findings, *_git_hooks(repo)]
    last_calls, installed = _last_calls(project), []
    for harness in harnesses.ALL:
        if finding := _harness(repo, project, harness):
            installed.append(harness)
            when = last_calls.get(harness.name)
            findings.append(finding._replace(detail=f"{finding.detail}; last called at {when}") if when else finding)
            if not when:
                advice.append(f"{harness.title} itself has not called its hook here lately. {harness.trust}".strip())
        elif harness.is_used(repo.root):
            advice.append(f"{harness.title} is not guarded here: {messages.command('init', '--harness', harness.name)}")
    if all(finding.ok for finding in findings):
        advice += _updates(repo, installed)
    return Diagnosis(findings, advice)


def _updates(repo: Repo, installed: list[Harness]) -> list[str]:
    """Return advice on what a new `init` would add to hooks that work, such as an earlier release's."""
    changed = [
        f"{os.path.relpath(edit.path, repo.root)} ({edit.what})" if edit.what else "agentgate's scripts for git"
        for edit in setup.outdated(repo, installed)
    ]
    options = [word for harness in installed for word in ("--harness", harness.name)] or ["--harness", "none"]
    step = messages.command("init", *options)
    return [f"A new `init` would update {', '.join(dict.fromkeys(changed))}. Run: {step}"] if changed else []


def _git(repo: Repo) -> Finding:
    version = hooks.git_version(repo)
    new_enough, shown = version >= (2, 39), f"git version {'.'.join(map(str, version))}"
    return Finding("git", new_enough, shown, "" if new_enough else "Install git 2.39 or later.")


def _record(project: state.State) -> Finding:
    try:
        record.append(project, "doctor", asked="whether the record can be written", answer="yes", by=record.THE_POLICY)
    except record.Unwritable as problem:
        return Finding("record", False, problem.facts[0], problem.next_step)
    return Finding("record", True, f"can be written in {project.shared('record')}")


def _policy(repo: Repo, project: state.State) -> Diagnosis:
    try:
        rules, base = policy.load(project), find_base(repo)
    except messages.Problem as problem:
        return Diagnosis([Finding("policy", False, problem.headline, problem.next_step)], [])
    if not os.path.exists(os.path.join(repo.root, policy.PATH)):
        return Diagnosis([], ["There is no policy, so no gate applies. Checks and the guard work without one."])
    size = f"{messages.count(len(rules.checks), 'check')}, {messages.count(len(rules.gates), 'gate')}"
    findings, advice = [Finding("policy", True, size)], []
    if not (base and repo.resolve(f"{base.commit}:{policy.PATH}")):
        advice.append(f"The policy is not on {base.ref if base else 'a base branch'} yet, so a change can rewrite it.")
    if any(signer.keys for signer in (*rules.people.values(), *rules.agents.values())):
        found = shutil.which("ssh-keygen")
        step = "" if found else "Install OpenSSH."
        findings.append(Finding("ssh-keygen", bool(found), found or "is not on PATH", step))
    return Diagnosis(findings, advice)


def _git_hooks(repo: Repo) -> Iterator[Finding]:
    again = f"Run: {messages.command('init')}"
    if setup.hooks_folder(repo) is None:
        yield Finding("git hooks", False, "core.hooksPath turns them off", "Run: git config --unset core.hooksPath")
        return
    for name in GIT_HOOKS:
        if not hooks.reaches_agentgate(repo, name):  # a probe would run someone else's hook to its end
            yield Finding(f"git {name}", False, "does not call agentgate", again)
            continue
        said = _probe_git_hook(repo, name)
        version = re.search(r"^agentgate \S+$", said, re.MULTILINE)
        detail = f"fires {version[0]}" if version else f"does not fire: {said.strip() or 'it said nothing'}"
        yield Finding(f"git {name}", bool(version), detail, "" if version else again)


def _probe_git_hook(repo: Repo, name: str) -> str:
    """Start a hook as a probe, without running a hook manager's own hooks, and return what it printed."""
    folder, probe = hooks.folder_in_use(repo), {git_hooks.PROBE: "1"}
    file = hooks.calling_file(folder, name)
    if file is None:  # the hook in git's settings stands in
        return _output_of([os.path.join(hooks.scripts(repo), git_config.FALLBACK), name], repo, probe)
    if file.endswith(".legacy"):
        return _output_of([file], repo, probe) if os.access(file, os.X_OK) else ""
    return hooks.run(repo.using(**probe), folder, name)


def _output_of(argv: list[str], repo: Repo, variables: dict[str, str], stdin: str = "") -> str:
    try:
        environment = {**os.environ, **variables}
        done = subprocess.run(
            argv, cwd=repo.root, env=environment, input=stdin.encode(), capture_output=True, timeout=30
        )
    except subprocess.TimeoutExpired:
        return "it gave no answer in 30 seconds"
    return os.fsdecode(done.stdout + done.stderr)


def _harness(repo: Repo, project: state.State, harness: Harness) -> Finding | None:
    """Test a harness's hook. Return None where agentgate was never set up for it."""
    again = f"Run: {messages.command('init', '--harness', harness.name)}"
    text = edits.read(path := os.path.join(repo.root, harness.settings)) or ""
    if "agentgate" not in text:
        return None
    try:
        settings = json_text.parse(text)
    except json_text.Unreadable as error:
        return Finding(harness.title, False, f"{harness.settings}, {error}", "Correct the file.")
    entries = {event: next(harnesses.ours(settings.at(["hooks", event])), None) for event in harness.events}
    missing = [event for event, entry in entries.items() if not entry]
    # Settings that are still as an earlier release wrote them work, without the events that came later.
    if missing and not edits.Ledger(project).is_as_written(path, text):
        return Finding(harness.title, False, f"has no hook for {', '.join(missing)}", again)
    if switch := _switched_off(repo, harness):
        return Finding(harness.title, False, f"its hooks are turned off in {switch}", "Turn them on there.")
    event, entry = next(iter(entries.items()))
    call = {"tool_name": "Bash", "tool_input": {"command": _ALWAYS_REFUSED}}
    probe = json.dumps({"session_id": PROBE_SESSION, "hook_event_name": event, "cwd": repo.root, **call})
    said = _output_of(["sh", "-c", str(entry and harnesses.command_of(entry[1].value))], repo, {}, probe)
    if '"deny"' not in said:
        return Finding(
            harness.title, False, f"let a force push through: {said.strip() or 'it found no agentgate'}", again
        )
    return Finding(harness.title, True, "its hook refuses a force push")


def _switched_off(repo: Repo, harness: Harness) -> str | None:
    """Return the settings file that turns this harness's hooks off, if one does."""
    local = harness.settings.replace("settings.json", "settings.local.json")
    for name in (local, harness.settings, f"~/{harness.settings}"):  # the nearest one that says anything decides
        text = edits.read(os.path.join(repo.root, os.path.expanduser(name))) or ""
        if found := re.search(r'"disableAllHooks"\s*:\s*(\w+)|"hooksConfig"\s*:\s*\{[^}]*"enabled"\s*:\s*(\w+)', text):
            return name if found[1] == "true" or found[2] == "false" else None
    return None


def _last_calls(project: state.State) -> dict[str, str]:
    """Return when each harness last called its hook. Release 0.1.0 recorded probes as calls."""
    seen: dict[str, str] = {}
    for entry in islice(reading.newest_first(project), _RECENT_ENTRIES):
        if entry["kind"] == "tool" and entry.get("session") != PROBE_SESSION:
            seen.setdefault(entry.get("harness", ""), entry["time"])
    return seen
