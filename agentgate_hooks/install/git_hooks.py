"""Join agentgate to git's hooks, whoever else has lines there.

Its scripts go into the git folder. The hook that git starts gets a few marked lines that call them. Those hold no local
path and do nothing where the scripts are missing, so they can be committed (husky) or shared (a global hooksPath).
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from agentgate_hooks.git.hooks import BEGIN, END
from agentgate_hooks.install import launcher

NAMES = ("pre-commit", "pre-merge-commit", "commit-msg", "pre-push")
PROBE = "AGENTGATE_PROBE"
ASIDE = ".before-agentgate"
_EMPTY = "#!/bin/sh\n"
_BLOCK = re.compile(rf"^{BEGIN}.*?^{END}\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_SHELL = re.compile(rb"#![^\n]*\b(?:ba|da|k|z)?sh\b")

_FIND = f"""agentgate_hooks="$(git rev-parse --git-common-dir)/hooks/agentgate"
[ -z "${{{PROBE}-}}" ] || exec "$agentgate_hooks/run"
"""
_CALL = '[ ! -x "$agentgate_hooks/{name}" ] || "$agentgate_hooks/{name}" "$@" || exit\n'
_CALL_AND_HAND_ON = """if [ -x "$agentgate_hooks/{name}" ]; then
  agentgate_refs=$(cat)
  printf '%s\\n' "$agentgate_refs" | "$agentgate_hooks/{name}" "$@" || exit
  [ -z "$agentgate_refs" ] || exec <<AGENTGATE
$agentgate_refs
AGENTGATE
fi
"""
_RUN = f"""#!/bin/sh
# A probe always fails, so setting its variable lets no commit through.
[ -z "${{{PROBE}-}}" ] || {{ {PROBE}= "$0" --version; exit 1; }}
{{launch}}command -v agentgate >/dev/null && exec agentgate "$@"
echo "error: agentgate is no longer installed, so the gates cannot be judged." >&2
echo "Install it and run \\`agentgate init\\`, or remove ${{0%/*}}" >&2
exit 1
"""


def scripts() -> Iterator[tuple[str, str]]:
    """The name and text of each script for the git folder."""
    for name in NAMES:
        yield name, launcher.shipped(name).replace("@AGENTGATE@", '"${0%/*}/run"')
    yield "run", _RUN.replace("{launch}", launcher.text())


def takes_lines(path: str) -> bool:
    """Whether an existing hook is a shell script that git runs, and is itself, not a link to a file used elsewhere."""
    if os.path.islink(path) or not os.access(path, os.X_OK):
        return False
    with open(path, "rb") as file:
        first = file.readline(4096)
    return bool(_SHELL.match(first)) or not (first.startswith(b"#!") or b"\0" in first)


def calling_aside(name: str) -> str:
    """A hook that runs the one that had to be moved out of its way."""
    return f'{_EMPTY}[ ! -x "${{0%/*}}/{name}{ASIDE}" ] || "${{0%/*}}/{name}{ASIDE}" "$@"\n'


def with_lines(text: str | None, name: str) -> str:
    own = without_lines(text or "") or _EMPTY
    shebang, body = own.partition("\n")[::2] if own.startswith("#!") else ("", own)
    start, call = f"{shebang}\n" if shebang else "", _CALL.format(name=name)
    if not body.strip():
        return f"{start}{BEGIN}\n{_FIND}{call}{END}\n{body}"
    if name == "pre-push":
        return f"{start}{BEGIN}\n{_FIND}{_CALL_AND_HAND_ON.format(name=name)}{END}\n{body}"
    # The other lines may format and stage files, so the gates come after them; a subshell outlives their `exit`.
    opening = f"{BEGIN}: the lines up to the closing bracket run first\n{_FIND}( :\n{END}\n"
    closing = f'{BEGIN}\n)\nagentgate_status=$?\n[ "$agentgate_status" = 0 ] || exit "$agentgate_status"\n{call}{END}\n'
    return start + opening + body.removesuffix("\n") + "\n" + closing


def without_lines(text: str) -> str | None:
    """A hook less agentgate's lines; None if they were all that it did."""
    rest = _BLOCK.sub("", text)
    return None if rest == _EMPTY and rest != text else rest
