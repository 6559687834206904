"""Join agentgate to git's hooks, whoever else has lines there.

Its scripts go into the git folder. The hook that git starts gets a few marked lines that call them. Those hold no local
path and do nothing where the scripts are missing, so they can be committed (husky) or shared (a global hooksPath).
"""

from __future__ import annotations

import os
import re

from agentgate_hooks.hook_specs import BEGIN, END, GIT_HOOKS
from agentgate_hooks.install import launcher

PROBE = "AGENTGATE_PROBE"
"""With this variable set, a hook only prints agentgate's version, for `doctor`."""
BACKUP_SUFFIX = ".before-agentgate"
_EMPTY = "#!/bin/sh\n"
_BLOCK = re.compile(rf"^{BEGIN}.*?^{END}\r?(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_SHELL = re.compile(rb"#![^\n]*\b(?:ba|da|k|z)?sh\b")

_FIND = f"""agentgate_hooks="$(git rev-parse --git-common-dir)/hooks/agentgate"
[ -z "${{{PROBE}-}}" ] || exec "$agentgate_hooks/run"
"""
_CALL = '[ ! -x "$agentgate_hooks/{name}" ] || "$agentgate_hooks/{name}" "$@" || exit\n'
# git lists the pushed refs on standard input, and the lines that follow need them too.
_CALL_AND_KEEP_STDIN = """if [ -x "$agentgate_hooks/{name}" ]; then
  agentgate_refs=$(cat)
  printf '%s\\n' "$agentgate_refs" | "$agentgate_hooks/{name}" "$@" || exit
  [ -z "$agentgate_refs" ] || exec <<AGENTGATE
$agentgate_refs
AGENTGATE
fi
"""
UPLOAD_LFS = """# Git LFS cannot install its own hook over this one.
if command -v git-lfs >/dev/null &&
  { [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] || git config lfs.storage >/dev/null; }; then
  agentgate_refs=$(cat)
  printf '%s\\n' "$agentgate_refs" | git lfs pre-push "$@" || exit
  exec <<AGENTGATE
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


def scripts() -> dict[str, str]:
    """Return the text of each script for the git folder, by name."""
    for_hooks = {name: launcher.shipped(name).replace("@AGENTGATE@", '"${0%/*}/run"') for name in GIT_HOOKS}
    return {**for_hooks, "run": _RUN.replace("{launch}", launcher.text())}


def is_editable(path: str) -> bool:
    """Return whether lines can be added to a hook: it is an executable shell script, and not a link."""
    if os.path.islink(path) or not os.access(path, os.X_OK):
        return False
    with open(path, "rb") as file:
        first = file.readline(4096)
    return bool(_SHELL.match(first)) or not (first.startswith(b"#!") or b"\0" in first)


def backup_caller(name: str) -> str:
    """Return a hook that runs the user's own, which had to be renamed."""
    return f'{_EMPTY}[ ! -x "${{0%/*}}/{name}{BACKUP_SUFFIX}" ] || "${{0%/*}}/{name}{BACKUP_SUFFIX}" "$@"\n'


def with_lines(text: str | None, name: str) -> str:
    """Return a hook with agentgate's current lines in it."""
    own = without_lines(text or "") or _EMPTY
    shebang, body = own.partition("\n")[::2] if own.startswith("#!") else ("", own)
    start, call = f"{shebang}\n" if shebang else "", _CALL.format(name=name)
    if name == "pre-push":
        call = _CALL_AND_KEEP_STDIN.format(name=name) + ("" if body.strip() else UPLOAD_LFS)
    if name == "pre-push" or not body.strip():
        return f"{start}{BEGIN}\n{_FIND}{call}{END}\n{body}"
    # The other lines may format and stage files, so the gates come after them; a subshell outlives their `exit`.
    opening = f"{BEGIN}: the lines up to the closing bracket run first\n{_FIND}( :\n{END}\n"
    closing = f'{BEGIN}\n)\nagentgate_status=$?\n[ "$agentgate_status" = 0 ] || exit "$agentgate_status"\n{call}{END}\n'
    return start + opening + body.removesuffix("\n") + "\n" + closing


def without_lines(text: str) -> str | None:
    """Return a hook without agentgate's lines, or None if they were all that it did."""
    rest = _BLOCK.sub("", text)
    return None if rest == _EMPTY and rest != text else rest
