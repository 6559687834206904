"""Test that each hook runs, by starting it the way its caller does."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from agentgate_hooks import messages, policy, record, state
from agentgate_hooks.git import hooks
from agentgate_hooks.git.base import find_base
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.hook_specs import GIT_HOOKS, PLUGIN, PROBE_SESSION, PROJECT, USER
from agentgate_hooks.install import edits, git_config, git_hooks, harnesses, json_text, plugins, setup
from agentgate_hooks.install.harnesses import Harness
from agentgate_hooks.record import reading

_FORCE_PUSH = "a force push", "git push --force agentgate-doctor HEAD:refs/heads/probe"
_UNINSTALL = "an agent's `agentgate uninstall`", "agentgate uninstall"
"""Commands that the guard always refuses: the first in a repository, the second anywhere."""
_TITLE_ENDS = {PROJECT: "", USER: ", for all your repositories", PLUGIN: ", through the plugin"}
_RECENT_ENTRIES = 5000
_SWITCH = re.compile(
    r'"(?:disableAllHooks|hooksDisabled)"\s*:\s*(\w+)|"hooksConfig"\s*:\s*\{[^}]*"enabled"\s*:\s*(\w+)'
)


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str
    next_step: str = ""


class Diagnosis(NamedTuple):
    findings: list[Finding]
    advice: list[str]


def diagnose_user(root: str = "") -> Diagnosis:
    """Test the hooks of `init --user` and of plugins. `root` is a project whose own settings may turn them off."""
    findings = []
    advice: list[str] = []
    for harness in harnesses.of_user():
        if found := _user_hooks(root or os.path.expanduser("~"), harness):
            findings += found
            advice += filter(None, [harness.trust])
        elif harness.is_used(os.path.expanduser("~")):
            advice.append(f"{harness.title} is not guarded in all your repositories: {_init_command(harness)}")
    if not findings:
        step = f"Run: {messages.command('init', '--user')}"
        return Diagnosis([Finding("your own settings", False, "have no hook of agentgate's", step)], [])
    return Diagnosis(findings, advice)


def has_user_hooks(root: str) -> bool:
    """Return whether `init --user` or a plugin has put a hook where it applies to this folder."""
    places = (place for harness in harnesses.of_user() for place in _user_places(root, harness))
    return any(harnesses.mentions_hook(edits.read(place.settings) or "") for place in places)


def _user_places(root: str, harness: Harness) -> list[Harness]:
    return [harness.in_effect(root), *plugins.enabled(harness.spec, root)]


def _user_hooks(root: str, harness: Harness) -> list[Finding]:
    return list(filter(None, (_harness(root, state.user_folder(), place) for place in _user_places(root, harness))))


def diagnose(repo: Repo) -> Diagnosis:
    project = state.State(repo)
    is_set_up = os.path.exists(os.path.join(repo.root, policy.PATH)) or os.path.isdir(hooks.scripts(repo))
    if not is_set_up and has_user_hooks(repo.root):
        findings, advice = diagnose_user(repo.root)
        gates = f"Only the guard applies in this repository. For checks and gates: {messages.command('init')}"
        return Diagnosis([_git(repo), *findings], [*advice, gates])
    findings, advice = _policy(repo, project)
    findings = [_git(repo), _record(project), *findings, *_git_hooks(repo)]
    last_calls, installed = _last_calls(project), []
    for harness, users in zip(harnesses.ALL, harnesses.of_user(), strict=True):
        if of_project := _harness(repo.root, project.folder, harness):
            installed.append(harness)
        of_user = _user_hooks(repo.root, users)
        when = last_calls.get(harness.name)
        for finding in filter(None, (of_project, *of_user)):
            findings.append(finding._replace(detail=f"{finding.detail}; last called at {when}") if when else finding)
        if (of_project or of_user) and not when:
            trust = users.trust if of_user else harness.trust
            advice.append(f"{harness.title} itself has not called its hook here lately. {trust}".strip())
        elif not (of_project or of_user) and harness.is_used(repo.root):
            advice.append(f"{harness.title} is not guarded here: {_init_command(harness)}")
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
        if hooks.configured_path(repo) is None:
            yield Finding("git hooks", False, f"{hooks.folder(repo)} is not a folder", f"Remove it. {again}")
        else:
            step = f"Run: git config --file {shlex.quote(hooks.file_with_path(repo))} --unset-all core.hooksPath"
            yield Finding("git hooks", False, "core.hooksPath turns them off", step)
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
        return _output_of([os.path.join(hooks.scripts(repo), git_config.FALLBACK), name], repo.root, probe)
    if file.endswith(".legacy"):
        return _output_of([file], repo.root, probe) if os.access(file, os.X_OK) else ""
    return hooks.run(repo.using(**probe), folder, name)


def _output_of(argv: list[str], folder: str, variables: dict[str, str], stdin: str = "") -> str:
    try:
        environment = {**os.environ, **variables}
        done = subprocess.run(argv, cwd=folder, env=environment, input=stdin.encode(), capture_output=True, timeout=30)
    except subprocess.TimeoutExpired:
        return "it gave no answer in 30 seconds"
    return os.fsdecode(done.stdout + done.stderr)


def _init_command(harness: Harness) -> str:
    scope = [] if harness.scope == PROJECT else ["--user"]  # that also writes the launcher, which a plugin tries first
    return messages.command("init", *scope, "--harness", harness.name)


def _harness(root: str, state_folder: str, harness: Harness) -> Finding | None:
    """Test a harness's hook. Return None where agentgate was never set up for it."""
    harness, again = harness.in_effect(root), f"Run: {_init_command(harness)}"
    name = harness.title + _TITLE_ENDS[harness.scope]
    text = edits.read(path := os.path.join(root, harness.settings)) or ""
    if not harnesses.mentions_hook(text):
        return None
    try:
        commands = harnesses.installed_commands(text, harness)
    except json_text.Unreadable as error:
        return Finding(name, False, f"{harness.settings}, {error}", "Correct the file.")
    missing = [event for event in harness.events if event not in commands]
    # An earlier release's plugin works without the events that came later, and so do settings that it wrote.
    if missing and harness.scope != PLUGIN and not edits.Ledger(state_folder).is_as_written(path, text):
        return Finding(name, False, f"has no hook for {', '.join(missing)}", again)
    if switch := _switched_off(root, harness):
        return Finding(name, False, f"its hooks are turned off in {switch}", "Turn them on there.")
    event = next(iter(harness.events))
    what, refused = _FORCE_PUSH if harness.scope == PROJECT else _UNINSTALL
    call = {"tool_name": "Bash", "tool_input": {"command": refused}}
    probe = json.dumps({"session_id": PROBE_SESSION, "hook_event_name": event, "cwd": root, **call})
    said = _output_of(["sh", "-c", commands[event]], root, {}, probe)
    if '"deny"' not in said:
        return Finding(name, False, f"let {what} through: {said.strip() or 'it found no agentgate'}", again)
    return Finding(name, True, f"its hook refuses {what}")


def _switched_off(root: str, harness: Harness) -> str | None:
    """Return the settings file that turns this harness's hooks off, if one does."""
    spec = harness.spec
    names = [*spec.other_settings, *spec.with_fallbacks(spec.settings), *spec.with_fallbacks(spec.user_settings_path())]
    for name in names:  # the nearest one that says anything decides
        if found := _SWITCH.search(edits.read(os.path.join(root, name)) or ""):
            return name if found[1] == "true" or found[2] == "false" else None
    return None


def _last_calls(project: state.State) -> dict[str, str]:
    """Return when each harness last called its hook. Release 0.1.0 recorded probes as calls."""
    seen: dict[str, str] = {}
    for entry in islice(reading.newest_first(project), _RECENT_ENTRIES):
        if entry["kind"] == "tool" and entry.get("session") != PROBE_SESSION:
            seen.setdefault(entry.get("harness", ""), entry["time"])
    return seen
