"""Keep Prettier off agentgate's files.

Otherwise `prettier --check .` fails on them, and `prettier --write .` edits the policy, which needs a person's yes.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence

from agentgate_hooks import policy, state
from agentgate_hooks.hook_specs import BEGIN, END
from agentgate_hooks.install import edits, git_hooks
from agentgate_hooks.install.edits import Edit

IGNORE_FILE, WHAT = ".prettierignore", "files for Prettier to skip"
_MAY_NAME_IT = ("package.json", ".pre-commit-config.yaml")


def is_used(root: str) -> bool:
    if any(name.startswith((".prettier", "prettier.config.")) for name in state.names(root)):
        return True
    files = filter(os.path.isfile, (os.path.join(root, name) for name in _MAY_NAME_IT))
    return any(b"prettier" in state.read_start(file, edits.MAX_BYTES) for file in files)


def ignore(root: str, files: Sequence[str]) -> Edit:
    """Plan the lines for agentgate's folder and these files. Those of an earlier `init` stay."""
    folder = f"/{posixpath.dirname(policy.PATH)}/"
    others = [line for file in files if not (line := f"/{os.path.relpath(file, root)}").startswith(folder)]

    def change(old: str | None) -> str:
        block = re.search(rf"(?ms)^{BEGIN}\s(.*?)^{END}", old or "")
        earlier = block[1].split() if block else []
        if old and {folder, *others} <= {*earlier}:
            return old
        own = without_lines(old or "")
        start = [own.removesuffix("\n")] if own else []
        return "\n".join([*start, BEGIN, *dict.fromkeys([folder, *earlier, *others]), END, ""])

    return edits.plan(os.path.join(root, IGNORE_FILE), WHAT, change, without_lines)


def without_lines(text: str) -> str | None:
    rest = git_hooks.without_lines(text)
    return None if not rest and text else rest
