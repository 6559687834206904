"""One row for each harness. Hook calls load this file, so it imports nothing.

Installing, `doctor`, the guard and the built-in gate all follow from the row. How the harness's events are read and
answered is in `harness/adapters/NAME.py`.
"""

from __future__ import annotations

NESTED, NESTED_MILLISECONDS, FLAT_BASH, FLAT_COMMAND = "nested", "nested-milliseconds", "flat-bash", "flat-command"
"""The forms of a hook's entry in a settings file. `install/harnesses.py` writes them."""


class HarnessSpec:
    def __init__(
        self,
        name: str,
        title: str,
        *,
        settings: str,
        entry_form: str,
        events: dict[str, str],
        checker: str,
        signs: tuple[str, ...],
        shell_variables: tuple[str, ...],
        tools: dict[str, str],
        bookkeeping_tools: tuple[str, ...] = (),
        project_variable: str = "",
        other_settings: tuple[str, ...] = (),
        trust: str = "",
    ) -> None:
        self.name, self.title = name, title
        self.settings, self.entry_form = settings, entry_form
        """The project's file that holds agentgate's hook, and the form of an entry there."""
        self.other_settings = other_settings
        """More files that can hold that hook or turn it off."""
        self.events = events
        """The events to hook, each with its tool matcher ("" for all). The first comes before a shell command."""
        self.checker = checker
        """The file that defines the subagent `checker`. The project's other subagents are in the same folder."""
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
        self.trust = trust
        """What the user must do before the hooks run."""


_SESSION_EVENTS = dict.fromkeys(("SubagentStart", "SubagentStop", "SessionStart", "UserPromptSubmit", "Stop"), "")
_CAMEL_CASE_SESSION_EVENTS = dict.fromkeys(("subagentStart", "subagentStop", "sessionStart"), "")

HARNESSES = (
    HarnessSpec(
        "claude",
        "Claude Code",
        settings=".claude/settings.json",
        other_settings=(".claude/settings.local.json",),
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
    ),
    HarnessSpec(
        "gemini",
        "Gemini CLI",
        settings=".gemini/settings.json",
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
)
BY_NAME = {spec.name: spec for spec in HARNESSES}
SETTINGS_FILES = tuple(path for spec in HARNESSES for path in (spec.settings, *spec.other_settings))
SETTINGS_FOLDERS = tuple(path.partition("/")[0] for path in SETTINGS_FILES)
SUBAGENT_FOLDERS = tuple(spec.checker.rpartition("/")[0] for spec in HARNESSES)
PROJECT_VARIABLES = tuple(spec.project_variable for spec in HARNESSES if spec.project_variable)
