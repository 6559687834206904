"""Describe any harness's tool call under Claude Code's names, which the guard and the permission rules use."""

from __future__ import annotations

import os

from agentgate_hooks.guard import ToolCall
from agentgate_hooks.harness.events import Event, first_text
from agentgate_hooks.harness_specs import HARNESSES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AGENT = "Agent"
HAND_BACK = "SubagentHandback"
BOOKKEEPING = frozenset(name for spec in HARNESSES for name in spec.bookkeeping_tools)
WRITING = ("Write", "Edit")
READING = ("Read", "Grep", "Glob")

# One table for all, since harnesses run the hooks in each other's settings.
_NAMES = {own: name for spec in HARNESSES for name, names in spec.tools.items() for own in names.split()}
_PATH_KEYS = (
    *("file_path", "filePath", "path", "notebook_path", "absolute_path"),
    *("dir_path", "dirPath", "directory_path", "folder", "paths", "files", "include"),
)
_FOLDER_KEYS = ("dir_path", "workdir", "working_directory", "directory")
_SUBJECT_KEYS = ("subagent_type", "agent_type", "agent_name", "agentName", "url", "query", "skill", "prompt")
_MAX_GLOB_MATCHES = 1000
_MAX_MCP_SPLITS = 20


def to_call(event: Event) -> ToolCall:
    tool, arguments = _NAMES.get(event.tool.lower(), event.tool or "Bash"), event.arguments
    if tool == "Bash":
        folder = os.path.join(event.cwd, first_text(arguments, *_FOLDER_KEYS))
        return ToolCall(tool, os.path.normpath(folder), _command(arguments))
    if event.tool == "str_replace_editor" and arguments.get("command") == "view":
        tool = "Read"
    paths = _named_paths(arguments) if tool in WRITING + READING else []
    if tool == "Edit" and (patch := first_text(arguments, "command", "input", "patch", "patchText")):
        from agentgate_hooks.guard.writes import patched

        paths += (patched_paths := patched(patch))
        if patched_paths and len(patched_paths) == patch.count("*** Add File: "):
            tool = "Write"
    if event.tool == "read_many_files":
        paths += _glob(paths, event.cwd)
    absolute = [os.path.join(event.cwd, os.path.expanduser(path)) for path in paths]
    subject = " ".join(_strings(arguments.get("urls"))) or first_text(arguments, *_SUBJECT_KEYS)
    return ToolCall(tool, event.cwd, paths=absolute, writes=tool in WRITING, subject=subject or None)


def only_reads(call: ToolCall) -> bool:
    """Return whether a call is known to change no file. A subagent's calls are judged one by one."""
    if call.command is None:
        return call.tool in (*READING, *BOOKKEEPING, AGENT, "WebFetch", "WebSearch")
    from agentgate_hooks.shell import read_only

    return read_only.only_reads(call.command)


def mcp_name(server: str, tool: str) -> str:
    return f"mcp__{server}__{tool}"


def possible_mcp_names(joined: str, separator: str) -> list[str]:
    """Return each reading of `SERVER<separator>TOOL`: both parts may hold the separator too."""
    parts = joined.split(separator, _MAX_MCP_SPLITS)
    return [mcp_name(separator.join(parts[:at]), separator.join(parts[at:])) for at in range(1, len(parts))]


def underscored_mcp_names(name: str) -> list[str]:
    """Return each reading of `mcp_SERVER_TOOL`; none for any other name."""
    if not name.startswith("mcp_") or name.startswith("mcp__"):
        return []
    return possible_mcp_names(name.removeprefix("mcp_"), "_")


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [text for text in values if text and isinstance(text, str)]


def _named_paths(arguments: dict[str, Any]) -> list[str]:
    paths = [path for key in _PATH_KEYS for path in _strings(arguments.get(key))]
    if isinstance(edits := arguments.get("replacements"), list):
        paths += _strings([first_text(edit, "filePath") for edit in edits])
    return paths


def _glob(patterns: list[str], cwd: str) -> list[str]:
    from glob import iglob
    from itertools import islice

    found = (path for pattern in patterns for path in iglob(pattern, root_dir=cwd, recursive=True))
    return list(islice(found, _MAX_GLOB_MATCHES))


def _command(arguments: dict[str, Any]) -> str | None:
    given = next((arguments[key] for key in ("command", "cmd", "input") if key in arguments), None)
    if isinstance(given, list):
        import shlex

        return shlex.join(map(str, given))
    return given if isinstance(given, str) else None
