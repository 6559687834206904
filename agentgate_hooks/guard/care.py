"""Which files are agentgate's own, so that an agent may read them but not change them."""

from __future__ import annotations

import os

from agentgate_hooks import state
from agentgate_hooks.git.location import locate
from agentgate_hooks.messages import FAIL, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".github/hooks/agentgate.json",
    ".cursor/hooks.json",
)
_HOOKS = ("pre-commit", "pre-merge-commit", "commit-msg", "pre-push")
_HOOK_FOLDERS = ("hooks", ".husky", ".githooks", "_")
_MEANT_FOR_AGENTS = ("AGENTGATE_VERDICT", "AGENTGATE_USAGE")


class Care:
    """For the project around a folder. Other repositories, such as a test's own, are not looked after."""

    def __init__(self, folder: str) -> None:
        self.project = locate(folder)

    def refuse_writing(self, paths: Iterable[str], whole_folders: bool = False) -> Problem | None:
        for path in paths:
            folder, name = os.path.split(path)
            known = os.path.join(os.path.realpath(folder), name)
            for spelling in dict.fromkeys((known, os.path.realpath(path))):
                if what := self._what(spelling) or (whole_folders and self._inside(spelling)):
                    return refusal(f"An agent may not change {what}.", path)
        return None

    def _what(self, path: str) -> str | None:
        if any(os.path.realpath(os.environ.get(name) or "/") == path for name in _MEANT_FOR_AGENTS):
            return None
        folded = f"{path.lower()}/"  # macOS ignores case
        if "/.agentgate/" in folded and self._ours(path[: folded.rindex("/.agentgate/")]):
            return "agentgate's policy or evidence"
        for folder in (state.State(self.project).folder, state.user_folder()):
            own = f"{os.path.realpath(folder).lower()}/"
            # An item's worktree may live in the state folder.
            if folded.startswith(own) and not f"{locate(os.path.dirname(path)).root.lower()}/".startswith(own):
                return "agentgate's state"
            if folded.startswith(own) and locate(os.path.dirname(path)).git_dir is None:
                return "agentgate's state"
        if folded[:-1].endswith(_SETTINGS):
            owner = path[: folded.rindex("/.")]
            if (self._ours(owner) or owner == os.path.realpath(os.path.expanduser("~"))) and _runs_agentgate(path):
                return "the settings that hold agentgate's hook"
        if os.path.basename(path).partition(".")[0] in _HOOKS and self._is_hook(path):
            return "a git hook that agentgate installed"
        return None

    def _is_hook(self, path: str) -> bool:
        folder = os.path.dirname(path)
        if not self._ours(folder) or not _runs_agentgate(path):
            return False
        if self.project.common_dir and folder == os.path.join(self.project.common_dir, "hooks"):
            return True
        config = state.read(os.path.join(self.project.common_dir or folder, "config")) or b""
        named = [row.partition(b"=")[2].strip(b' "/') for row in config.splitlines() if b"hookspath" in row.lower()]
        return any(f"{folder}{end}".endswith(os.fsdecode(name).lstrip(".~")) for name in named for end in ("", "/_"))

    def _inside(self, folder: str) -> str | None:
        """What goes with a whole folder. Removing the project itself is none of the guard's business."""
        name = os.path.basename(folder)
        inner = [*_HOOKS] if name in _HOOK_FOLDERS else []
        inner += [path.partition(f"{name}/")[2] for path in _SETTINGS if f"/{name}/" in f"/{path}"]
        if folder == self.project.common_dir:
            inner += [f"hooks/{hook}" for hook in _HOOKS] + ["agentgate"] * os.path.isdir(f"{folder}/agentgate")
        return next(filter(None, (self._what(os.path.join(folder, path)) for path in inner)), None)

    def _ours(self, folder: str) -> bool:
        other = locate(folder or "/")
        if self.project.common_dir is None:
            return other.root == self.project.root or other.common_dir is not None
        return other.common_dir == self.project.common_dir or self.project.root.startswith(f"{folder}/")

    def installed_hooks(self) -> bool:
        folder = os.path.join(self.project.common_dir or self.project.root, "hooks")
        folders = (folder, *(os.path.join(self.project.root, name) for name in _HOOK_FOLDERS))
        return any(self._is_hook(os.path.join(folder, name)) for folder in folders for name in _HOOKS)


def _runs_agentgate(path: str) -> bool:
    return os.path.isfile(path) and b"agentgate" in (state.read(path) or b"")


def refusal(headline: str, fact: str) -> Problem:
    return Problem(headline, [fact], "Say what you need and why, and leave it to the person you work for.", FAIL)
