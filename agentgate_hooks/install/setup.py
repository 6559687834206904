"""What `init` adds and `uninstall` takes back. Every edit is planned before any is made."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from agentgate_hooks import policy, state
from agentgate_hooks.git import hooks
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.install import edits, git_hooks, harnesses, launcher, starter, workflow
from agentgate_hooks.install.edits import Edit, Ledger
from agentgate_hooks.install.harnesses import Harness
from agentgate_hooks.messages import Problem


def install(repo: Repo, chosen: Sequence[Harness], workflow_text: str | None) -> list[Edit]:
    ledger = Ledger(state.State(repo))
    planned = [_whole(ledger, repo, policy.PATH, "policy", starter.policy(starter.test_command(repo)))]
    for harness in chosen:
        planned += _harness_edits(ledger, repo, harness)
    if workflow_text:
        planned.append(_whole(ledger, repo, workflow.PATH, "GitHub workflow", workflow_text))
    if (folder := hooks_folder(repo)) is not None:
        planned += _script_edits(repo)
        planned += [_hook_edit(folder, name) for name in git_hooks.NAMES]
    ledger.install(planned)
    if folder:
        _claim(repo, folder)
    _claim(repo, launcher.path())
    with suppress(OSError):  # with a read-only HOME, hooks find agentgate on PATH
        state.write(launcher.path(), os.fsencode(launcher.text()))
    return planned


def hooks_folder(repo: Repo) -> str | None:
    """None where the user has turned git's hooks off, as with `core.hooksPath=/dev/null`."""
    folder = hooks.folder(repo)
    return None if folder == repo.root or (os.path.exists(folder) and not os.path.isdir(folder)) else folder


def _whole(ledger: Ledger, repo: Repo, name: str, what: str, text: str, *, renew: bool = False) -> Edit:
    """A file that is written only where there is none. With `renew`, also over an unedited one of agentgate's."""
    path = os.path.join(repo.root, name)

    def change(old: str | None) -> str:
        return text if old is None or (renew and ledger.wrote(path, old)) else old

    return edits.plan(path, what, change, undo=lambda now: now)


def _harness_edits(ledger: Ledger, repo: Repo, harness: Harness) -> Iterator[Edit]:
    path, undo = os.path.join(repo.root, harness.settings), partial(harnesses.without_hooks, harness=harness)
    yield edits.plan(path, f"{harness.title} hooks", lambda old: harnesses.with_hooks(old or "", harness), undo)
    yield _whole(ledger, repo, harness.checker, f"{harness.title} checker", harness.checker_text(), renew=True)


def _script_edits(repo: Repo) -> Iterator[Edit]:
    for name, text in git_hooks.scripts():
        path = os.path.join(hooks.scripts(repo), name)
        yield Edit(path, "", edits.read(path), text, lambda _: None, executable=True)


def _hook_edit(folder: str, name: str) -> Edit:
    path = hooks.entry(folder, name)
    if os.path.lexists(path) and not hooks.is_husky(folder) and not git_hooks.takes_lines(path):
        if os.path.lexists(aside := path + git_hooks.ASIDE) and state.read(aside) != state.read(path):
            raise Problem(f"Both {path} and {aside} exist.", (), "Nothing was changed. Remove one, then try again.")
        text = git_hooks.with_lines(git_hooks.calling_aside(os.path.basename(path)), name)
        return Edit(path, "git hook", None, text, git_hooks.without_lines, True, aside)
    return edits.plan(path, "git hook", partial(git_hooks.with_lines, name=name), git_hooks.without_lines, True)


def uninstall(repo: Repo) -> list[Edit]:
    """Take back what `install` added. A policy, checker or workflow that was edited since is the user's, and stays."""
    ledger = Ledger(state.State(repo))

    def back(path: str, what: str, undo: edits.Undo = lambda now: now) -> Edit:
        path = os.path.join(repo.root, path)
        return edits.plan(path, what, lambda now: ledger.original(path, now, undo), undo)

    planned = [back(policy.PATH, "policy"), back(workflow.PATH, "GitHub workflow")]
    for harness in harnesses.ALL:
        planned.append(
            back(harness.settings, f"{harness.title} hooks", partial(harnesses.without_hooks, harness=harness))
        )
        planned.append(back(harness.checker, f"{harness.title} checker", partial(_unless_is, harness.checker_text())))
    planned += [back(edit.path, "", edit.undo) for edit in _script_edits(repo)]
    # husky, for one, may have moved core.hooksPath since `init`.
    for folder in dict.fromkeys(filter(None, (hooks_folder(repo), os.path.dirname(hooks.scripts(repo))))):
        for name in git_hooks.NAMES if _release(repo, folder) else ():
            for path in dict.fromkeys([hooks.entry(folder, name), os.path.join(folder, name)]):
                if os.path.isfile(path) and (hooks.is_husky(folder) or git_hooks.takes_lines(path)):
                    planned.append(_moved_back(back(path, "git hook", git_hooks.without_lines), folder, name))
    ledger.uninstall(planned)
    if _release(repo, launcher.path()):
        state.remove(launcher.path())
    return [edit for edit in planned if edit.old is not None]


def _unless_is(ours: str, text: str) -> str | None:
    return None if text.replace("\r\n", "\n") == ours else text


def _moved_back(edit: Edit, folder: str, name: str) -> Edit:
    """pre-commit may have renamed the hook since, but not the file that stands aside."""
    for called in (os.path.basename(edit.path), name):
        aside = os.path.join(folder, called + git_hooks.ASIDE)
        if os.path.lexists(aside) and edit.new in (None, git_hooks.calling_aside(called)):
            return edit._replace(new=None, aside=aside)
    return edit


def _claims(shared: str) -> str:
    """The repositories that rely on a launcher or a hooks folder, so that one's `uninstall` spares the others."""
    return os.path.join(state.user_folder(), "claims-1", state.short_name(shared))


def _claim(repo: Repo, shared: str) -> None:
    with suppress(OSError):
        state.write(os.path.join(_claims(shared), state.short_name(repo.common_dir)), os.fsencode(hooks.scripts(repo)))


def _release(repo: Repo, shared: str) -> bool:
    """Whether no other repository relies on it."""
    folder = _claims(shared)
    state.remove(os.path.join(folder, state.short_name(repo.common_dir)))
    if any(os.path.exists(state.read(os.path.join(folder, name)) or b"") for name in state.names(folder)):
        return False
    state.remove(folder)
    return True
