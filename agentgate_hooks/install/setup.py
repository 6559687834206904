"""What `init` adds and `uninstall` takes back. Every edit is planned before any is made."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import partial

from agentgate_hooks import policy, state
from agentgate_hooks.git import hooks
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.hook_specs import GIT_HOOKS
from agentgate_hooks.install import (
    claims,
    edits,
    git_config,
    git_hooks,
    harnesses,
    launcher,
    prettier,
    starter,
    suite_finder,
    workflow,
)
from agentgate_hooks.install.edits import Edit, Ledger
from agentgate_hooks.install.harnesses import Harness
from agentgate_hooks.messages import Problem


def install(repo: Repo, chosen: Sequence[Harness], workflow_text: str | None) -> list[Edit]:
    ledger = Ledger(state.State(repo).folder)
    planned = [_new_file(ledger, repo, policy.PATH, "policy", starter.policy(suite_finder.find(repo)))]
    for harness in chosen:
        planned += _harness_edits(ledger, repo, harness)
    if workflow_text:
        planned.append(_new_file(ledger, repo, workflow.PATH, "GitHub workflow", workflow_text))
    if prettier.is_used(repo.root):
        planned.append(prettier.ignore(repo.root, [edit.path for edit in planned]))
    folder = hooks_folder(repo)
    if folder:
        planned += _git_edits(ledger, repo, folder)
    ledger.install(planned)
    if folder:
        hooks.set_included(repo, os.path.exists(os.path.join(repo.common_dir, hooks.CONFIG)))
        claims.add(folder, repo.common_dir, hooks.scripts(repo))
    claims.add(launcher.path(), repo.common_dir, hooks.scripts(repo))
    launcher.write()
    return planned


def outdated(repo: Repo, installed: Sequence[Harness]) -> list[Edit]:
    """Return the edits that a new `init` would make to git's hooks and to these harnesses' files."""
    ledger, folder = Ledger(state.State(repo).folder), hooks_folder(repo)
    planned = [edit for harness in installed for edit in _harness_edits(ledger, repo, harness)]
    planned += _git_edits(ledger, repo, folder) if folder else []
    # `run` only names the installation that hooks start, and any will do.
    return [edit for edit in planned if edit.new != edit.old and edit.path != os.path.join(hooks.scripts(repo), "run")]


def hooks_folder(repo: Repo) -> str | None:
    """Return the user's hooks folder, or None where the user has turned git's hooks off."""
    folder = hooks.folder(repo)
    return None if folder == repo.root or (os.path.exists(folder) and not os.path.isdir(folder)) else folder


def _new_file(ledger: Ledger, repo: Repo, name: str, what: str, text: str, *, renew: bool = False) -> Edit:
    """Plan a file where there is none. With `renew`, also replace one that `init` made and nobody has edited."""
    path = os.path.join(repo.root, name)

    def change(old: str | None) -> str:
        return text if old is None or (renew and ledger.created(path, old)) else old

    return edits.plan(path, what, change, undo=lambda now: now)


def _harness_edits(ledger: Ledger, repo: Repo, harness: Harness) -> Iterator[Edit]:
    yield harnesses.add_hooks(harness, repo.root)
    if harness.checker:
        yield _new_file(ledger, repo, harness.checker, f"{harness.title} checker", harness.checker_text(), renew=True)


def _git_edits(ledger: Ledger, repo: Repo, folder: str) -> Iterator[Edit]:
    wanted = {**git_hooks.scripts(), **git_config.files(repo)}
    for name in _script_names():
        path = os.path.join(hooks.scripts(repo), name)
        if name in wanted or os.path.exists(path):
            yield Edit(path, "", edits.read(path), wanted.get(name), lambda _: None, executable=True)
    for name in GIT_HOOKS:
        yield _hook_edit(folder, name)
    # husky makes its folder when the project's packages are installed. Until then, git finds no hook at all.
    if hooks.is_husky(folder) and hooks.folder_in_use(repo) == folder:
        missing = [name for name in GIT_HOOKS if not os.path.lexists(os.path.join(folder, name))]
        yield from (_add_lines(os.path.join(folder, name), name) for name in missing)
        if missing:
            yield _new_file(ledger, repo, os.path.join(folder, ".gitignore"), "", "*\n")


def _script_names() -> list[str]:
    """Return the names in the scripts folder, with git's settings last, as they call the others."""
    return [*git_hooks.scripts(), *reversed(git_config.every_name())]


def _add_lines(path: str, name: str) -> Edit:
    return edits.plan(path, "git hook", partial(git_hooks.with_lines, name=name), git_hooks.without_lines, True)


def _hook_edit(folder: str, name: str) -> Edit:
    path = hooks.user_file(folder, name)
    if os.path.lexists(path) and not hooks.is_husky(folder) and not git_hooks.is_editable(path):
        if os.path.lexists(backup := path + git_hooks.BACKUP_SUFFIX) and state.read(backup) != state.read(path):
            raise Problem(f"Both {path} and {backup} exist.", (), "Nothing was changed. Remove one, then try again.")
        text = git_hooks.with_lines(git_hooks.backup_caller(os.path.basename(path)), name)
        return Edit(path, "git hook", None, text, git_hooks.without_lines, True, backup)
    return _add_lines(path, name)


def uninstall(repo: Repo) -> list[Edit]:
    """Take back what `install` added. A policy, checker or workflow that was edited since is the user's, and stays."""
    ledger = Ledger(state.State(repo).folder)

    def revert(path: str, what: str, undo: edits.Undo = lambda now: now) -> Edit:
        return ledger.revert(os.path.join(repo.root, path), what, undo)

    planned = [revert(policy.PATH, "policy"), revert(workflow.PATH, "GitHub workflow")]
    planned.append(revert(prettier.IGNORE_FILE, prettier.WHAT, prettier.without_lines))
    for harness in harnesses.ALL:
        planned += harnesses.remove_hooks(harness, repo.root, ledger)
        if harness.checker:
            unless_edited = partial(_none_if_equal, harness.checker_text())
            planned.append(revert(harness.checker, f"{harness.title} checker", unless_edited))
    planned += [revert(os.path.join(hooks.scripts(repo), name), "", lambda _: None) for name in _script_names()]
    if hooks.is_husky(husky := hooks.folder(repo)):
        planned.append(revert(os.path.join(husky, ".gitignore"), ""))
    # husky, for one, may have moved core.hooksPath since `init`.
    for folder in dict.fromkeys(filter(None, (hooks_folder(repo), os.path.dirname(hooks.scripts(repo))))):
        for name in GIT_HOOKS if claims.release(folder, repo.common_dir) else ():
            for path in dict.fromkeys([hooks.user_file(folder, name), os.path.join(folder, name)]):
                if os.path.isfile(path) and (hooks.is_husky(folder) or git_hooks.is_editable(path)):
                    planned.append(
                        _with_backup_restored(revert(path, "git hook", git_hooks.without_lines), folder, name)
                    )
    hooks.set_included(repo, False)
    ledger.uninstall(planned)
    if claims.release(launcher.path(), repo.common_dir):
        state.remove(launcher.path())
    return [edit for edit in planned if edit.old is not None]


def _none_if_equal(ours: str, text: str) -> str | None:
    return None if text.replace("\r\n", "\n") == ours else text


def _with_backup_restored(edit: Edit, folder: str, name: str) -> Edit:
    """Return the edit that gives the user's hook its name back. pre-commit may have renamed agentgate's since."""
    for called in (os.path.basename(edit.path), name):
        backup = os.path.join(folder, called + git_hooks.BACKUP_SUFFIX)
        if os.path.lexists(backup) and edit.new in (None, git_hooks.backup_caller(called)):
            return edit._replace(new=None, backup=backup)
    return edit
