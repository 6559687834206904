"""One row for each harness. Hook calls load this file, so keep it light.

Installing, `doctor`, the guard and the built-in gate all follow from the row. How the harness's events are read and
answered is in `harness/adapters/NAME.py`.
"""

from __future__ import annotations

import os

NESTED, NESTED_MILLISECONDS, FLAT_BASH, FLAT_COMMAND = "nested", "nested-milliseconds", "flat-bash", "flat-command"
NESTED_AT_TOP, SCRIPT = "nested-at-top", "script"
"""The forms of a hook's entry in a settings file. `install/harnesses.py` writes them.

NESTED_AT_TOP has no outer key `hooks`. With SCRIPT, the file is a plugin made from `install/NAME.js`.
"""


class HarnessSpec:
    def __init__(
        self,
        name: str,
        title: str,
        *,
        settings: str,
        user_settings: str,
        entry_form: str,
        events: dict[str, str],
        checker: str,
        signs: tuple[str, ...],
        shell_variables: tuple[str, ...],
        tools: dict[str, str],
        bookkeeping_tools: tuple[str, ...] = (),
        project_variable: str = "",
        other_settings: tuple[str, ...] = (),
        fallback_settings: tuple[str, ...] = (),
        moved_by: tuple[str, str] = ("", ""),
        plugin_hooks: str = "",
        checker_header: str = "",
        checker_footer: str = "",
        trust: str = "",
        user_trust: str = "",
    ) -> None:
        self.name, self.title = name, title
        self.settings, self.entry_form = settings, entry_form
        """The project's file that holds agentgate's hook, and the form of an entry there."""
        self.other_settings = other_settings
        """More files that can hold that hook or turn it off."""
        self.user_settings, self.moved_by = user_settings, moved_by
        """The file for `init --user`, from HOME; and a variable that moves it, with the prefix that it replaces."""
        self.fallback_settings = fallback_settings
        """Files beside either, whose hooks the harness reads only while that one does not exist."""
        self.plugin_hooks = plugin_hooks
        """The hooks of the plugin that agentgate's own repository offers for it."""
        self.events = events
        """The events to hook, each with its tool matcher ("" for all). The first comes before a shell command."""
        self.checker = checker
        """The file that defines the subagent `checker`, if any. The project's other subagents are in its folder."""
        self.checker_header, self.checker_footer = checker_header, checker_footer
        """What this harness needs in that file's front matter, and after its instructions."""
        self.signs = signs
        """Files of the project, folders of the user (~) and programs that show that it is in use."""
        self.shell_variables = shell_variables
        """Variables that it sets in an agent's shell, and that no editor sets in a person's terminal."""
        self.project_variable = project_variable
        """The variable that tells a hook the session's project. Without one, the hook's own folder does."""
        self.tools = tools
        """For each of Claude Code's tools, this harness's names for it: in lower case, separated by spaces."""
        self.bookkeeping_tools = bookkeeping_tools
        """Its tools that neither look at the project nor act on anything."""
        self.trust, self.user_trust = trust, user_trust
        """What the user must do before the project's hooks run, and before their own do."""

    def user_settings_path(self) -> str:
        variable, prefix = self.moved_by
        if folder := os.environ.get(variable):
            return os.path.abspath(os.path.join(os.path.expanduser(folder), self.user_settings.removeprefix(prefix)))
        return os.path.expanduser(f"~/{self.user_settings}")

    def with_fallbacks(self, settings: str) -> list[str]:
        return [settings, *(os.path.join(os.path.dirname(settings), name) for name in self.fallback_settings)]


_SESSION_EVENTS = dict.fromkeys(("SubagentStart", "SubagentStop", "SessionStart", "UserPromptSubmit", "Stop"), "")
_CAMEL_CASE_SESSION_EVENTS = dict.fromkeys(("subagentStart", "subagentStop", "sessionStart"), "")

HARNESSES = (
    HarnessSpec(
        "claude",
        "Claude Code",
        settings=".claude/settings.json",
        other_settings=(".claude/settings.local.json",),
        user_settings=".claude/settings.json",
        moved_by=("CLAUDE_CONFIG_DIR", ".claude/"),
        plugin_hooks="claude-plugin/hooks/hooks.json",
        entry_form=NESTED,
        events={
            "PreToolUse": "",
            "PostToolUse": "Agent|Task|Bash|^Write|Edit|mcp__",
            "PostToolUseFailure": "Bash",
            **_SESSION_EVENTS,
        },
        checker=".claude/agents/checker.md",
        signs=(".claude", "CLAUDE.md", "~/.claude", "claude"),
        shell_variables=("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID"),
        project_variable="CLAUDE_PROJECT_DIR",
        tools={
            "Bash": "bash powershell monitor",
            "Write": "write",
            "Edit": "edit multiedit notebookedit",
            "Read": "read",
            "Grep": "grep",
            "Glob": "glob",
            "WebFetch": "webfetch",
            "WebSearch": "websearch",
            "Agent": "agent task",
        },
        bookkeeping_tools=("SubagentHandback", "TodoWrite"),
    ),
    HarnessSpec(
        "codex",
        "Codex",
        settings=".codex/hooks.json",
        user_settings=".codex/hooks.json",
        moved_by=("CODEX_HOME", ".codex/"),
        entry_form=NESTED,
        events={"PreToolUse": "", "PostToolUse": ".*wait_agent|Bash|apply_patch|mcp__.*", **_SESSION_EVENTS},
        checker=".codex/agents/checker.toml",
        signs=(".codex", "~/.codex", "codex"),
        shell_variables=("CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_CI"),
        tools={
            "Bash": "shell exec_command shell_command local_shell",
            "Edit": "apply_patch",
            "Read": "view_image",
            "WebSearch": "web_search",
            "Agent": "spawn_agent",
        },
        bookkeeping_tools=("update_plan",),
        trust="Codex skips these hooks without a word until you trust the project and approve each one under /hooks.",
        user_trust="Codex skips these hooks without a word until you approve each one under /hooks.",
    ),
    HarnessSpec(
        "gemini",
        "Gemini CLI",
        settings=".gemini/settings.json",
        user_settings=".gemini/settings.json",
        moved_by=("GEMINI_CLI_HOME", ""),
        plugin_hooks="hooks/hooks.json",
        entry_form=NESTED_MILLISECONDS,
        events={
            "BeforeTool": "",
            "AfterTool": "invoke_agent|run_shell_command|write_file|replace|mcp_.*",
            "BeforeAgent": "",
            "AfterAgent": "",
        },
        checker=".gemini/agents/checker.md",
        signs=(".gemini", "GEMINI.md", "~/.gemini", "gemini"),
        shell_variables=("GEMINI_CLI",),
        project_variable="GEMINI_PROJECT_DIR",
        tools={
            "Bash": "run_shell_command",
            "Write": "write_file",
            "Edit": "replace",
            "Read": "read_file read_many_files",
            "Grep": "grep_search search_file_content",
            "Glob": "list_directory",
            "WebFetch": "web_fetch",
            "WebSearch": "google_web_search",
            "Agent": "invoke_agent",
        },
        bookkeeping_tools=("complete_task", "update_topic", "write_todos"),
        trust="Gemini CLI needs you to trust the folder, and to accept the new agent `checker` when it next starts.",
    ),
    HarnessSpec(
        "copilot",
        "Copilot CLI",
        settings=".github/hooks/agentgate.json",
        user_settings=".copilot/hooks/agentgate.json",
        moved_by=("COPILOT_HOME", ".copilot/"),
        entry_form=FLAT_BASH,
        events={
            "preToolUse": "",
            "postToolUse": "task|read_agent|bash|create|edit|apply_patch|.*-.*",
            **_CAMEL_CASE_SESSION_EVENTS,
            "userPromptSubmitted": "",
            "agentStop": "",
        },
        checker=".github/agents/checker.agent.md",
        signs=(".github/copilot-instructions.md", ".github/hooks", ".github/agents", "~/.copilot", "copilot"),
        shell_variables=("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
        project_variable="COPILOT_PROJECT_DIR",
        tools={  # with those of VS Code's agent, which reads the same settings
            "Bash": "bash write_bash run_in_terminal send_to_terminal",
            "Write": "create create_file create_directory",
            "Edit": "edit str_replace_editor replace_string_in_file multi_replace_string_in_file "
            "insert_edit_into_file edit_notebook_file editfiles",
            "Read": "view read_file",
            "Grep": "rg grep_search",
            "Glob": "file_search list_dir",
            "WebFetch": "web_fetch fetch_webpage",
            "Agent": "task runsubagent",
        },
        bookkeeping_tools=("manage_todo_list", "report_intent"),
        trust="Copilot CLI skips these hooks without a word until you trust the folder: start it here and say yes.",
    ),
    HarnessSpec(
        "cursor",
        "Cursor",
        settings=".cursor/hooks.json",
        user_settings=".cursor/hooks.json",
        entry_form=FLAT_COMMAND,
        events={
            "beforeShellExecution": "",
            "preToolUse": "Write|Delete|Read|Grep|Task|MCP|Fetch|WebSearch",
            "postToolUse": "Task|Shell|Write|Delete|MCP",
            **_CAMEL_CASE_SESSION_EVENTS,
            "beforeSubmitPrompt": "",
            "stop": "",
        },
        checker=".cursor/agents/checker.md",
        signs=(".cursor", ".cursorrules", "~/.cursor", "cursor", "cursor-agent"),
        shell_variables=("CURSOR_AGENT",),
        project_variable="CURSOR_PROJECT_DIR",
        tools={"Bash": "shell", "Edit": "strreplace delete", "WebFetch": "fetch", "Agent": "task"},
        trust="Cursor runs these hooks only in a workspace that you have trusted.",
    ),
    HarnessSpec(
        "opencode",
        "OpenCode",
        settings=".opencode/plugins/agentgate.js",
        user_settings=".config/opencode/plugins/agentgate.js",
        moved_by=("XDG_CONFIG_HOME", ".config/"),
        entry_form=SCRIPT,
        events={"PreToolUse": "", "PostToolUse": "", **_SESSION_EVENTS},
        checker=".opencode/agents/checker.md",
        checker_header="mode: subagent\n",
        signs=(".opencode", "opencode.json", "opencode.jsonc", "~/.config/opencode", "opencode"),
        shell_variables=("OPENCODE",),
        tools={"Bash": "bash", "Edit": "edit apply_patch", "Glob": "glob list", "Agent": "task"},
        bookkeeping_tools=("todowrite",),
    ),
    HarnessSpec(
        "pi",
        "pi",
        settings=".pi/extensions/agentgate.js",
        user_settings=".pi/agent/extensions/agentgate.js",
        moved_by=("PI_CODING_AGENT_DIR", ".pi/agent/"),
        entry_form=SCRIPT,
        events=dict.fromkeys(("PreToolUse", "PostToolUse", "SessionStart", "UserPromptSubmit", "Stop"), ""),
        checker="",
        signs=(".pi", "~/.pi"),  # other programs are named `pi` too
        shell_variables=("PI_CODING_AGENT", "PI_SESSION_ID"),
        tools={"Bash": "bash", "Glob": "find ls"},
        trust="pi skips this extension until you trust the project.",
    ),
    HarnessSpec(
        "qwen",
        "Qwen Code",
        settings=".qwen/settings.json",
        user_settings=".qwen/settings.json",
        moved_by=("QWEN_HOME", ".qwen/"),
        entry_form=NESTED,
        events={
            "PreToolUse": "",
            "PostToolUse": "agent|run_shell_command|write_file|edit|notebook_edit|mcp__.*",
            "PostToolUseFailure": "run_shell_command",
            **_SESSION_EVENTS,
        },
        checker=".qwen/agents/checker.md",
        checker_footer="\n${hook_context}\n",  # where it puts what a hook tells the subagent
        signs=(".qwen", "QWEN.md", "~/.qwen", "qwen"),
        shell_variables=("QWEN_CODE", "QWEN_CODE_SESSION_ID"),
        project_variable="QWEN_PROJECT_DIR",
        tools={"Bash": "run_shell_command monitor", "Edit": "edit notebook_edit", "Agent": "agent"},
        bookkeeping_tools=("todo_write",),
        trust="Qwen Code runs these hooks only in a folder that you trust.",
    ),
    HarnessSpec(
        "droid",
        "Factory Droid",
        settings=".factory/hooks.json",
        other_settings=(".factory/settings.local.json",),
        user_settings=".factory/hooks.json",
        fallback_settings=("hooks/hooks.json", "settings.json"),
        entry_form=NESTED_AT_TOP,
        events={
            "PreToolUse": "",
            "PostToolUse": "Execute|Create|Edit|ApplyPatch|.*___.*",
            **dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), ""),
        },
        checker="",  # no event names a subagent or holds its answer
        signs=(".factory", "~/.factory", "droid"),
        shell_variables=("AGENTGATE_DROID",),  # it has none of its own: see its adapter
        project_variable="FACTORY_PROJECT_DIR",
        tools={"Bash": "execute", "Write": "create", "Edit": "edit applypatch", "Glob": "ls", "WebFetch": "fetchurl"},
    ),
)
BY_NAME = {spec.name: spec for spec in HARNESSES}
SETTINGS_FILES = tuple(
    path for spec in HARNESSES for path in (*spec.with_fallbacks(spec.settings), *spec.other_settings)
)
SETTINGS_FOLDERS = frozenset(
    path.removeprefix(".config/").partition("/")[0]
    for spec in HARNESSES
    for path in (spec.settings, spec.user_settings)
)
SUBAGENT_FOLDERS = tuple(spec.checker.rpartition("/")[0] for spec in HARNESSES if spec.checker)
PROJECT_VARIABLES = tuple(spec.project_variable for spec in HARNESSES if spec.project_variable)
