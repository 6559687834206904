"""Claude Code."""

from __future__ import annotations

import os

from agentgate_hooks import state
from agentgate_hooks.guard import ToolCall
from agentgate_hooks.harness.adapter import Adapter
from agentgate_hooks.harness.events import ShellResult, first_text, number_after

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Document
    from agentgate_hooks.harness.events import Event, Reply

_MAX_OUTPUT = 64 * 2**20


class Claude(Adapter):
    name = "claude"
    takes_context_before_call = True
    foreground_argument = ("run_in_background", False)
    reports_exit_status = True
    background_arguments = ("run_in_background",)

    def detect(self, payload: Document) -> Adapter:
        """Return the adapter for the real sender: Cursor, Copilot CLI and VS Code also run Claude Code's hooks."""
        if "cursor_version" in payload:
            from agentgate_hooks.harness.adapters import cursor

            return cursor.ADAPTER
        if "timestamp" in payload and "permission_mode" not in payload:
            from agentgate_hooks.harness.adapters import copilot

            return copilot.reading_claudes_settings(payload)
        return self

    def equivalent_command(self, event: Event) -> ToolCall | None:
        if event.tool == "ExitWorktree" and event.arguments.get("action") == "remove":
            return _worktree_removal(event.cwd, discard=bool(event.arguments.get("discard_changes")))
        return None

    def shell_result(self, event: Event) -> ShellResult:
        if event.failed:
            first_line, _, output = event.text("error").partition("\n")
            interrupted = event.payload.get("is_interrupt")
            return ShellResult(None if interrupted else number_after(first_line, "Exit code "), output)
        response = event.response if isinstance(event.response, dict) else {}
        output = "\n".join(filter(None, (first_text(response, "stdout"), first_text(response, "stderr"))))
        if saved := first_text(response, "persistedOutputPath"):  # the event has only the start of a long output
            output = state.read_start(saved, _MAX_OUTPUT).decode(errors="replace")
        # It also reports success for a command that goes on in the background, and for status 1 of grep and the like.
        doubts = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
        has_ended = "stdout" in response and not event.arguments.get("run_in_background")
        return ShellResult(0 if has_ended and not any(map(response.get, doubts)) else None, output)

    def render_edits(self, event: Event, reply: Reply) -> Document:
        if reply.replacement and isinstance(event.response, dict) and "content" in event.response:
            return {"updatedToolOutput": {**event.response, "content": [{"type": "text", "text": reply.replacement}]}}
        if reply.shell_output and isinstance(event.response, dict):
            kept = {key: value for key, value in event.response.items() if not key.startswith("persisted")}
            return {"updatedToolOutput": {**kept, "stdout": reply.shell_output, "stderr": ""}}
        return {"updatedInput": reply.arguments}


def _worktree_removal(folder: str, discard: bool) -> ToolCall | None:
    """Return the git commands that remove the linked worktree around a folder, as `ExitWorktree` does."""
    import shlex

    from agentgate_hooks.git import refs
    from agentgate_hooks.git.repo import Repo, find

    repo = find(folder)
    if not isinstance(repo, Repo) or repo.git_dir == repo.common_dir:
        return None
    # With -C, the snapshot that a refusal advises works from inside the worktree too.
    git = ["git", "-C", repo.common_dir.removesuffix("/.git")]
    if not discard:  # the tool itself then stops for commits and edits, but not for ignored files
        return ToolCall("Bash", repo.root, shlex.join([*git, "worktree", "remove", repo.root]))
    commands = [[*git, "worktree", "remove", "--force", "--force", repo.root]]
    # It deletes the branch that it made with the worktree, even if the agent has switched to another.
    own_branch = f"refs/heads/worktree-{os.path.basename(repo.root)}"
    branch = own_branch if refs.tip(repo, own_branch) else refs.current_branch(repo)
    if branch:
        commands.append([*git, "branch", "-D", branch.removeprefix("refs/heads/")])
    return ToolCall("Bash", repo.root, " && ".join(map(shlex.join, commands)))


ADAPTER = Claude()
