"""Changes to a user's files, with a ledger from which each can be undone exactly."""

from __future__ import annotations

import json
import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from agentgate_hooks import state
from agentgate_hooks.install import json_text
from agentgate_hooks.messages import Problem

MAX_BYTES = 2**20
Undo = Callable[[str], str | None]
"""Returns a file's text without agentgate's part, or None if that was all of it."""


class Edit(NamedTuple):
    path: str
    what: str
    """What the file is, for the user. Empty for agentgate's own scripts, which are not listed."""
    old: str | None
    new: str | None
    undo: Undo
    executable: bool = False
    backup: str | None = None
    """The new name of the user's own file, if it cannot be edited and must make way."""


def read(path: str) -> str | None:
    data = state.read_limited(path, MAX_BYTES)
    return None if data is None else data.decode(errors="surrogateescape")


def plan(
    path: str, what: str, change: Callable[[str | None], str | None], undo: Undo, executable: bool = False
) -> Edit:
    old = read(path)
    try:
        return Edit(path, what, old, change(old), undo, executable)
    except json_text.Unreadable as error:
        cause = "it is not UTF-8" if "\0" in (old or "")[:8] else str(error)
        raise Problem(
            f"{path} cannot be read: {cause}.", (), "Nothing was changed. Correct it, then try again."
        ) from None


class Ledger:
    """Each file that `init` wrote, with its text before and after, and each folder that it made."""

    def __init__(self, state_folder: str) -> None:
        self.path = os.path.join(state_folder, "installed-1.json")
        try:
            stored = json.loads(state.read(self.path) or b"{}")
        except ValueError:  # without it, agentgate's parts are still found by their marks
            stored = {}
        self.files: dict[str, Any] = stored.get("files", {})
        self.folders: list[str] = stored.get("folders", [])

    def original(self, path: str, now: str | None, undo: Undo) -> str | None:
        """Return what a file would hold had agentgate never touched it."""
        if now is None:
            return None
        return self.files[path][0] if self.is_as_written(path, now) else undo(now)

    def revert(self, path: str, what: str, undo: Undo = lambda now: now) -> Edit:
        """Plan the edit that takes agentgate's part out of a file."""
        return plan(path, what, lambda now: self.original(path, now, undo), undo)

    def is_as_written(self, path: str, text: str) -> bool:
        return path in self.files and self.files[path][1] == text

    def created(self, path: str, text: str) -> bool:
        """Return whether `init` made this file, and nobody has edited it since."""
        return bool(self.files.get(path) == [None, text])

    def install(self, edits: list[Edit]) -> None:
        for edit in edits:
            self.files[edit.path] = self.original(edit.path, edit.old, edit.undo), edit.new
            self._note_missing_folders(edit.path)
        self._note_missing_folders(self.path)
        self._save()  # first, so that an interrupted run can be taken back too
        for edit in edits:
            if edit.backup:  # a copy, so that the user's hook is in force at every moment
                state.remove(edit.backup)
                shutil.copy2(edit.path, edit.backup, follow_symlinks=False)
                state.write(edit.path, os.fsencode(edit.new or ""), 0o777)
            else:
                _apply(edit)

    def _note_missing_folders(self, path: str) -> None:
        folder = os.path.dirname(path)
        while not os.path.exists(folder) and folder not in self.folders:
            self.folders.append(folder)
            folder = os.path.dirname(folder)
        if os.path.isfile(folder):
            raise Problem(f"{folder} is not a folder.", (), "Nothing was changed. Move it away, then try again.")

    def uninstall(self, edits: list[Edit]) -> None:
        for edit in edits:
            if edit.backup:
                os.replace(edit.backup, edit.path)
            else:
                _apply(edit)
            self.files.pop(edit.path, None)
        if not self.files:
            state.remove(self.path)
        for folder in sorted(self.folders, key=len, reverse=True):
            with suppress(OSError):  # it holds something else by now
                os.rmdir(folder)
        self.folders = [folder for folder in self.folders if os.path.isdir(folder)]
        if self.files:
            self._save()

    def _save(self) -> None:
        state.write(self.path, json.dumps({"files": self.files, "folders": self.folders}).encode())


def _apply(edit: Edit) -> None:
    state.remove_drafts(os.path.dirname(os.path.realpath(edit.path)))
    if edit.new is None:
        state.remove(edit.path)
    elif edit.new != edit.old:
        target = os.path.realpath(edit.path)  # a settings file may be a link into someone's dotfiles
        mode = stat.S_IMODE(os.stat(target).st_mode) if os.path.exists(target) else None
        os.makedirs(os.path.dirname(target), exist_ok=True)
        state.write(target, edit.new.encode(errors="surrogateescape"), mode or (0o777 if edit.executable else 0o666))
        if mode is not None:
            os.chmod(target, mode)
