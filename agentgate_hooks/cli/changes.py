"""List the files that `init` or `uninstall` changed."""

from __future__ import annotations

import os
from collections.abc import Sequence

from agentgate_hooks.cli import output
from agentgate_hooks.install.edits import Edit


def show(root: str, edits: Sequence[Edit], advice: Sequence[str], as_json: bool, closing: str) -> None:
    rows = [
        {"action": _action(edit), "path": edit.path.removeprefix(os.path.join(root, "")), "what": edit.what}
        for edit in edits
        if edit.what
    ]
    if as_json:
        output.document({"ok": True, "files": rows, "advice": advice})
        return
    width = max((len(row["path"]) for row in rows), default=0)
    for row in rows:
        colour = None if row["action"] == "kept" else "green"
        output.say(f"{row['path']:{width}}  {row['what']}", lead=f"{row['action']:8}", colour=colour)
    output.say(closing)
    output.advise(advice)


def _action(edit: Edit) -> str:
    if edit.old == edit.new:
        return "kept"
    if edit.backup or (edit.old is not None and edit.new is not None):
        return "changed"
    return "wrote" if edit.old is None else "removed"
