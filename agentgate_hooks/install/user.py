"""`init --user` and its `uninstall`: hooks in the harnesses' user-level settings, which apply in every repository."""

from __future__ import annotations

from collections.abc import Sequence

from agentgate_hooks import state
from agentgate_hooks.hook_specs import USER
from agentgate_hooks.install import claims, harnesses, launcher
from agentgate_hooks.install.edits import Edit, Ledger
from agentgate_hooks.install.harnesses import Harness


def install(chosen: Sequence[Harness]) -> list[Edit]:
    planned = [harnesses.add_hooks(harness) for harness in chosen]
    if planned:
        ledger = Ledger(state.user_folder())
        ledger.install(planned)
        claims.add(launcher.path(), USER, ledger.path)
        launcher.write()
    return planned


def uninstall() -> list[Edit]:
    ledger = Ledger(state.user_folder())
    planned = [edit for harness in harnesses.of_user() for edit in harnesses.remove_hooks(harness, "", ledger)]
    # A variable such as CODEX_HOME may have had another value at `init`.
    reverted = {edit.path for edit in planned}
    planned += [ledger.revert(path, "hooks") for path in ledger.files if path not in reverted]
    if claims.release(launcher.path(), USER):
        state.remove(launcher.path())
    ledger.uninstall(planned)
    return [edit for edit in planned if edit.new != edit.old]
