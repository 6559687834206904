"""Which files are agentgate's own, so that an agent may read them but not change them."""

from __future__ import annotations

import os

from agentgate_hooks import spelling, state
from agentgate_hooks.git.location import locate
from agentgate_hooks.harness_specs import HARNESSES, SETTINGS_FILES
from agentgate_hooks.hook_specs import BEGIN, GIT_HOOKS
from agentgate_hooks.messages import FAIL, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

LEAVE_IT_TO_A_PERSON = "Say what you need and why, and leave it to the person you work for."
_MAX_READ = 16 * 2**20
_AGENTS_OWN_FILES = ("AGENTGATE_VERDICT", "AGENTGATE_USAGE")
"""Variables that name a file in the state folder which the agent is meant to write."""


class ProtectedPaths:
    """Those of the project around a folder. Other repositories, such as a test's own, are not protected."""

    def __init__(self, folder: str) -> None:
        self.project = locate(folder)
        self._hooks_folder = os.path.join(self.project.common_dir or self.project.root, "hooks")

    def refuse_writing(self, paths: Iterable[str], whole_folders: bool = False) -> Problem | None:
        for path in paths:
            for known in dict.fromkeys((spelling.of_entry(path), spelling.real(path))):
                if what := self._describe(known) or (whole_folders and self._describe_content(known)):
                    return refuse(f"An agent may not change {what}.", path)
        return None

    def _describe(self, path: str) -> str | None:
        """Return what a protected file is, in words for a refusal; None for any other file."""
        if any(spelling.real(os.environ.get(name) or "/") == path for name in _AGENTS_OWN_FILES):
            return None
        folded = f"{path.lower()}/"  # macOS ignores case
        if "/.agentgate/" in folded and self._in_project(path[: folded.rindex("/.agentgate/")]):
            return "agentgate's policy or evidence"
        if any(_in_state(path, folder) for folder in self._state_folders()):
            return "agentgate's state"
        if self._is_settings(path) and _contains(path, b"agentgate"):
            return "the settings that hold agentgate's hook"
        return "a git hook that agentgate installed" if self._is_hook(path) else None

    def _is_settings(self, path: str) -> bool:
        folded = path.lower()
        name = next((name for name in SETTINGS_FILES if folded.endswith(name)), None)
        if name and self._in_project(path[: -len(name)].rstrip("/")):
            return True
        return folded.endswith((".json", ".js")) and folded in map(str.lower, _user_settings())

    def _state_folders(self) -> list[str]:
        project = state.State(self.project)
        return [project.folder, state.user_folder(), *project.outbox_paths()]

    def _is_hook(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if f"{path}/".startswith(f"{self._hooks_folder}/agentgate/"):
            return True
        if name.removesuffix(".legacy") not in GIT_HOOKS:
            return False
        if folder == self._hooks_folder and _contains(path, b"agentgate"):
            return True
        # husky, pre-commit and prek own the file that git starts, and agentgate's lines are in one beside it.
        entries = [path, f"{path}.legacy"]
        if folder.endswith("/.husky/_"):
            entries.append(os.path.join(folder, "..", name))
        return any(_contains(entry, BEGIN.encode()) for entry in entries) and (
            self._in_project(folder) or not locate(folder).git_dir
        )

    def _describe_content(self, folder: str) -> str | None:
        """Describe the first protected file that would go with a folder. The project's root does not count."""
        name = os.path.basename(folder)
        inner = [*GIT_HOOKS, *(path.partition(f"{name}/")[2] for path in SETTINGS_FILES if f"/{name}/" in f"/{path}")]
        if folder == self.project.common_dir:
            inner += [f"hooks/{hook}" for hook in GIT_HOOKS]
        if folder in (self.project.common_dir, self._hooks_folder) and os.path.isdir(f"{folder}/agentgate"):
            inner.append("agentgate")
        paths = [os.path.join(folder, path) for path in inner] if os.path.isdir(folder) else []
        if paths and folder != self.project.root:
            paths += [path for path in _user_settings() if path.lower().startswith(f"{folder.lower()}/")]
        return next(filter(None, map(self._describe, paths)), None)

    def _in_project(self, folder: str) -> bool:
        other = locate(folder or "/")
        if self.project.common_dir is None:
            return other.root == self.project.root or other.common_dir is not None
        return other.common_dir == self.project.common_dir or self.project.root.startswith(f"{folder}/")

    def installed_hooks(self) -> bool:
        return os.path.isdir(os.path.join(self._hooks_folder, "agentgate"))


def _user_settings() -> list[str]:
    """Return the harnesses' user-level settings. One that is a link, as into someone's dotfiles, has both its names."""
    paths = [path for spec in HARNESSES for path in spec.with_fallbacks(spec.user_settings_path())]
    paths += [os.path.expanduser(f"~/{path}") for spec in HARNESSES for path in spec.other_settings]
    named = list(map(spelling.of_entry, paths))
    return [*named, *map(spelling.real, filter(os.path.islink, named))]


def _in_state(path: str, folder: str) -> bool:
    own = f"{spelling.real(folder).lower()}/"
    if not f"{path.lower()}/".startswith(own):
        return False
    around = locate(os.path.dirname(path))  # an item's worktree may live in there
    return not (around.git_dir and around.root.lower().startswith(own))


def _contains(path: str, text: bytes) -> bool:
    return text in state.read_start(path, _MAX_READ)


def refuse(headline: str, fact: str) -> Problem:
    return Problem(headline, [fact], LEAVE_IT_TO_A_PERSON, FAIL)
