"""Every line of commands.txt, against what really happens when it runs."""

from pathlib import Path

import pytest

from tests import tools
from tests.guard import scenes

ROWS = [row for row in Path(__file__).with_name("commands.txt").read_text().splitlines() if not row.startswith("##")]
# Running every line in every state takes minutes, so each state gets the lines that say something about it.
ABOUT = {
    "clean": ("--hard HEAD", "--hard $", "--hard @", "--orphan", "--cached"),
    "edited": ("--hard", "checkout", "restore", "read-tree", "git rm", "git mv", "one", "git reset", "undo", "fresh"),
    "untracked": ("clean", "other", "memo", "fresh"),
    "stashed": ("stash", "reflog"),
    "ahead": ("wip", "HEAD~1", "HEAD^", "origin/main", "@{u}", "branch", " old", "fetch", "pull"),
}
# Hooks that stop every commit, and aliases that come after a core.hooksPath.
CONFIG = """
mkdir ../hooks; printf '#!/bin/sh\\nexit 1\\n' > ../hooks/pre-commit; chmod +x ../hooks/pre-commit
git config core.hooksPath ../hooks; git config alias.save 'commit -qam saved'
git config --global core.hooksPath /dev/null
"""


def rows_about(state):
    """The rows that mention one of a state's words. "edited" also gets those that no state's words match."""
    rows = [row for row in ROWS if any(word in row for word in ABOUT[state])]
    if state == "edited":
        rows += [row for row in ROWS if not any(word in row for words in ABOUT.values() for word in words)]
    return rows


def compare(rows, set_up, tmp_path, shell="bash"):
    """Return the rows that the guard judges wrongly, and whether losing and harmless ones were both seen."""
    (top := tmp_path / "top").mkdir()
    scenes.bash(scenes.HISTORY + set_up, top)
    before, wrong, labels = scenes.held(top), [], set()
    for row in rows:
        command = row.lstrip("~").replace("⏎", "\n")
        refused = scenes.decide(command, top / "work").refusal is not None
        scenes.bash(command, scenes.copy(top, tmp_path / "copy") / "work", check=False, shell=shell)
        labels.add(loses := bool(before - scenes.held(tmp_path / "copy")))
        # The guard cannot tell which shell will run a line, so only bash's results make a refusal needless.
        if refused != loses and (loses or (row[0] != "~" and shell == "bash")):
            wrong.append(f"{'missed' if loses else 'needless'}: {row}")
    return wrong, labels


def test_every_row_runs_in_some_state():
    assert {row for state in scenes.STATES for row in rows_about(state)} == set(ROWS)


@pytest.mark.parametrize("state", scenes.STATES)
def test_the_guard_refuses_exactly_the_commands_that_lose_work(state, tmp_path):
    wrong, labels = compare(rows_about(state), scenes.STATES[state], tmp_path)
    assert wrong == []
    assert labels == ({False} if state == "clean" else {True, False})


def test_no_loss_is_missed_under_zsh(tmp_path):
    rows = [
        row for row in rows_about("edited") if any(mark in row for mark in ("*", ">|", "$C", "[@]", "{one", "| cat"))
    ]
    rows += ["git checkout -- **/core.py", "git show HEAD:one >! one"]
    assert compare(rows, scenes.STATES["edited"], tmp_path, tools.tool("zsh")) == ([], {True, False})


def test_aliases_and_hooks_in_the_config(tmp_path):
    rows = [
        "git undo two",
        "git undo three",
        "git fresh",
        "git again one",
        "git save; git fresh",
        "git save && git fresh",
    ]
    rows += ["git commit -nqam saved; git fresh", "git -c core.hooksPath=/dev/null save; git fresh"]
    assert compare(rows, f"{scenes.STATES['edited']}\n{CONFIG}", tmp_path) == ([], {True, False})
