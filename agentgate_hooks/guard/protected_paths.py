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
_MARK = b"# >>> agentgate"
"""As git.hooks.BEGIN, which costs too much to import for every edit."""
_MEANT_FOR_AGENTS = ("AGENTGATE_VERDICT", "AGENTGATE_USAGE")


class ProtectedPaths:
    """For the project around a folder. Other repositories, such as a test's own, are not looked after."""

    def __init__(self, folder: str) -> None:
        self.project = locate(folder)
        self._hooks = os.path.join(self.project.common_dir or self.project.root, "hooks")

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
        if any(_in_state(path, folder) for folder in (state.State(self.project).folder, state.user_folder())):
            return "agentgate's state"
        if folded[:-1].endswith(_SETTINGS):
            owner = path[: folded.rindex("/.")]
            if (self._ours(owner) or owner == os.path.realpath(os.path.expanduser("~"))) and _holds(path, b"agentgate"):
                return "the settings that hold agentgate's hook"
        return "a git hook that agentgate installed" if self._is_hook(path) else None

    def _is_hook(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if f"{path}/".startswith(f"{self._hooks}/agentgate/"):
            return True
        if name.removesuffix(".legacy") not in _HOOKS:
            return False
        if folder == self._hooks and _holds(path, b"agentgate"):
            return True
        # husky, pre-commit and prek own the file that git starts, and agentgate's lines are in one beside it.
        entries = [path, f"{path}.legacy", *[os.path.join(folder, "..", name)] * folder.endswith("/.husky/_")]
        return any(_holds(entry, _MARK) for entry in entries) and (self._ours(folder) or not locate(folder).git_dir)

    def _inside(self, folder: str) -> str | None:
        """What goes with a whole folder. Removing the project itself is none of the guard's business."""
        name = os.path.basename(folder)
        inner = [*_HOOKS, *(path.partition(f"{name}/")[2] for path in _SETTINGS if f"/{name}/" in f"/{path}")]
        if folder == self.project.common_dir:
            inner += [f"hooks/{hook}" for hook in _HOOKS] + ["agentgate"] * os.path.isdir(f"{folder}/agentgate")
        if folder == self._hooks and self.installed_hooks():
            inner.append("agentgate")
        paths = [os.path.join(folder, path) for path in inner] if os.path.isdir(folder) else []
        return next(filter(None, map(self._what, paths)), None)

    def _ours(self, folder: str) -> bool:
        other = locate(folder or "/")
        if self.project.common_dir is None:
            return other.root == self.project.root or other.common_dir is not None
        return other.common_dir == self.project.common_dir or self.project.root.startswith(f"{folder}/")

    def installed_hooks(self) -> bool:
        return os.path.isdir(os.path.join(self._hooks, "agentgate"))


def _in_state(path: str, folder: str) -> bool:
    own = f"{os.path.realpath(folder).lower()}/"
    if not f"{path.lower()}/".startswith(own):
        return False
    around = locate(os.path.dirname(path))  # an item's worktree may live in there
    return not (around.git_dir and around.root.lower().startswith(own))


def _holds(path: str, text: bytes) -> bool:
    return os.path.isfile(path) and text in (state.read(path) or b"")


def refusal(headline: str, fact: str) -> Problem:
    return Problem(headline, [fact], "Say what you need and why, and leave it to the person you work for.", FAIL)
