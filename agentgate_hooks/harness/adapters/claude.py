"""Claude Code."""

from __future__ import annotations

import os

from agentgate_hooks.guard import ToolCall
from agentgate_hooks.harness.adapter import Adapter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.harness.adapter import Document
    from agentgate_hooks.harness.events import Event, Reply


class Claude(Adapter):
    name = "claude"
    foreground_argument = ("run_in_background", False)

    def detect(self, payload: Document) -> Adapter:
        """Cursor, Copilot CLI and VS Code also run the hooks in Claude Code's settings."""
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

    def render_edits(self, event: Event, reply: Reply) -> Document:
        if reply.replacement and isinstance(event.response, dict) and "content" in event.response:
            return {"updatedToolOutput": {**event.response, "content": [{"type": "text", "text": reply.replacement}]}}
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
