"""The git settings that keep the gates in force where lines in a hook file do not last.

A relative `core.hooksPath`, such as husky's, names a folder that a new worktree may lack. So linked worktrees get a
folder of agentgate's, whose hooks call the user's and then the gates. And lefthook writes its hooks afresh. From git
2.54, a hook in the settings stands in whenever the hook file does not call agentgate.
"""

from __future__ import annotations

import os
import re

from agentgate_hooks import state
from agentgate_hooks.git import hooks
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.hook_specs import BEGIN, GIT_HOOKS
from agentgate_hooks.install import git_hooks

FALLBACK = "fallback"
_OTHER_HOOKS = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "prepare-commit-msg", "post-commit", "pre-rebase"),
    *("post-checkout", "post-merge", "post-rewrite", "pre-auto-gc", "sendemail-validate"),
)
_FREQUENT_HOOKS = ("reference-transaction", "post-index-change")
"""git starts these so often that they are passed on only if the user has them."""

_CALLS_AGENTGATE = f"""[ -x "$hook" ] && grep -qs '^{BEGIN}' "$hook" "$hook.legacy" "${{hook%/_/*}}/${{hook##*/}}\""""
_FALLBACK = f"""#!/bin/sh
# agentgate: git starts this from its settings. It stands in when the hook file does not call agentgate.
hook=$(git rev-parse --git-path "hooks/$1")
case $hook in /dev/null/*) exit 0 ;; esac
{_CALLS_AGENTGATE} && exit 0
[ -z "${{{git_hooks.PROBE}-}}" ] || exec "${{0%/*}}/run"
name=$1; shift
exec "${{0%/*}}/$name" "$@"
"""
_FIND_USERS_HOOK = """#!/bin/sh
# agentgate: in a linked worktree, git starts this in place of your own hook, which may be missing there.
folder=$(git config --type=path --get-all core.hooksPath | grep -vxF "${0%/*}" | tail -n 1)
hook=${folder:-${0%/agentgate/*}}/${0##*/}
"""
_RUN_USERS_HOOK = '[ ! -x "$hook" ] || exec "$hook" "$@"\n'


def has_config_hooks(repo: Repo) -> bool:
    return hooks.git_version(repo) >= (2, 54)


def files(repo: Repo) -> dict[str, str]:
    """Return the text of the settings and their scripts, by name in the scripts folder. Empty if none is needed."""
    found, settings = {}, ""
    if has_config_hooks(repo):
        found[FALLBACK] = _FALLBACK
        for name in GIT_HOOKS:
            command = f'"$(git rev-parse --git-common-dir)/hooks/agentgate/{FALLBACK}" {name}'
            settings += f'[hook "agentgate-{name}"]\n\tevent = {name}\n\tcommand = {_quoted(command)}\n'
    if (path := hooks.configured_path(repo)) and not os.path.isabs(path):
        frequent = [name for name in _FREQUENT_HOOKS if name in state.names(hooks.folder(repo))]
        for name in (*GIT_HOOKS, *_OTHER_HOOKS, *frequent):
            found[f"{hooks.WORKTREE_HOOKS}/{name}"] = _worktree_hook(name)
        folder = os.path.join(hooks.scripts(repo), hooks.WORKTREE_HOOKS)
        found["worktree-config"] = f"[core]\n\thooksPath = {_quoted(folder)}\n"
        # An absolute condition: in a moved or copied repository the path above is wrong, and must not apply.
        pattern = re.sub(r"[][*?\\]", r"\\\g<0>", repo.common_dir)
        settings += f"[includeIf {_quoted(f'gitdir:{pattern}/worktrees/')}]\n\tpath = worktree-config\n"
    return {**found, os.path.basename(hooks.CONFIG): settings} if settings else {}


def every_name() -> list[str]:
    """Return every name that `files` can give."""
    in_worktrees = [f"{hooks.WORKTREE_HOOKS}/{name}" for name in (*GIT_HOOKS, *_OTHER_HOOKS, *_FREQUENT_HOOKS)]
    return [os.path.basename(hooks.CONFIG), "worktree-config", FALLBACK, *in_worktrees]


def _worktree_hook(name: str) -> str:
    if name not in GIT_HOOKS:
        return _FIND_USERS_HOOK + _RUN_USERS_HOOK
    body = _RUN_USERS_HOOK + (git_hooks.UPLOAD_LFS if name == "pre-push" else "")
    return f'{_FIND_USERS_HOOK}{_CALLS_AGENTGATE} && exec "$hook" "$@"\n{git_hooks.with_lines(body, name)}'


def _quoted(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
