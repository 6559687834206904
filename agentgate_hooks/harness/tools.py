"""Each harness's tools under Claude Code's names, which the guard and the permission rules use."""

from __future__ import annotations

import os

from agentgate_hooks.guard import ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AGENT = "Agent"
BOOKKEEPING = ("complete_task", "report_intent", "TodoWrite", "write_todos", "update_plan", "update_topic")
"""Tools that neither look at the project nor act on anything."""
_OTHER_NAMES = {
    "Bash": "bash shell run_shell_command exec_command shell_command local_shell powershell monitor write_bash",
    "Write": "write write_file create",
    "Edit": "edit multiedit notebookedit replace str_replace_editor strreplace apply_patch delete",
    "Read": "read read_file read_many_files view view_image",
    "Grep": "grep grep_search search_file_content rg",
    "Glob": "glob list_directory",
    "WebFetch": "webfetch web_fetch",
    "WebSearch": "websearch web_search google_web_search",
    AGENT: "agent task spawn_agent invoke_agent",
}
_NAMES = {other: name for name, others in _OTHER_NAMES.items() for other in others.split()}
_PATH_KEYS = ("file_path", "path", "notebook_path", "absolute_path", "dir_path", "paths", "include")
_MAX_MATCHES = 1000


def first_text(values: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := values.get(key), str) and value), "")


def call(name: str, arguments: dict[str, Any], cwd: str, profile: str | None) -> ToolCall:
    tool = _NAMES.get(name.lower(), name or "Bash")
    if tool == "Bash":
        folder = os.path.join(cwd, first_text(arguments, "dir_path", "workdir", "working_directory") or "")
        return ToolCall(tool, os.path.normpath(folder), _command(arguments), profile=profile)
    if name == "str_replace_editor" and arguments.get("command") == "view":
        tool = "Read"
    paths = []
    if tool in ("Write", "Edit", "Read", "Grep", "Glob"):
        given = [arguments.get(key) for key in _PATH_KEYS]
        paths = [path for value in given for path in (value if isinstance(value, list) else [value])]
    if tool == "Edit" and (patch := first_text(arguments, "command", "input", "patch")):
        from agentgate_hooks.guard.writes import patched

        paths += (named := patched(patch))
        tool = "Write" if named and len(named) == patch.count("*** Add File: ") else tool
    if name == "read_many_files":
        paths += _matches([path for path in paths if isinstance(path, str)], cwd)
    absolute = [os.path.join(cwd, os.path.expanduser(path)) for path in paths if path and isinstance(path, str)]
    subject = first_text(arguments, "subagent_type", "agent_type", "agent_name", "url", "query", "skill", "prompt")
    return ToolCall(tool, cwd, None, absolute, tool in ("Write", "Edit"), subject or None, profile)


def _matches(patterns: list[str], cwd: str) -> list[str]:
    from glob import iglob
    from itertools import islice

    found = (path for pattern in patterns for path in iglob(pattern, root_dir=cwd, recursive=True))
    return list(islice(found, _MAX_MATCHES))


def _command(arguments: dict[str, Any]) -> str | None:
    given = next((arguments[key] for key in ("command", "cmd", "input") if key in arguments), None)
    if isinstance(given, list):
        import shlex

        return shlex.join(map(str, given))
    return given if isinstance(given, str) else None
