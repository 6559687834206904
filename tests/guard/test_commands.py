"""Every line of commands.txt, against what really happens when it runs."""

from pathlib import Path

import pytest

from tests.guard import scenes

ROWS = [row for row in Path(__file__).with_name("commands.txt").read_text().splitlines() if not row.startswith("##")]
# Running every line in every state takes minutes, so each state gets the lines that say something about it.
ABOUT = {
    "clean": ("--hard HEAD", "--hard $", "--hard @", "--orphan", "--cached"),
    "edited": ("--hard", "checkout", "restore", "read-tree", "git rm", "git mv", "one", "git reset", "undo", "fresh"),
    "untracked": ("clean", "other", "memo", "fresh"),
    "stashed": ("stash", "reflog"),
    "ahead": ("wip", "HEAD~1", "HEAD^", "origin/main", "@{u}", "branch", " old"),
}


@pytest.mark.parametrize("state", scenes.STATES)
def test_the_guard_refuses_exactly_the_commands_that_lose_work(state, tmp_path):
    (top := tmp_path / state).mkdir()
    scenes.bash(scenes.HISTORY + scenes.STATES[state], top)
    before, wrong, labels = scenes.held(top), [], set()
    for row in (row for row in ROWS if any(word in row for word in ABOUT[state])):
        command = row.lstrip("~").replace("⏎", "\n")
        refused = scenes.decide(command, top / "work").refusal is not None
        scenes.bash(command, scenes.copy(top, tmp_path / "copy") / "work", check=False)
        labels.add(loses := bool(before - scenes.held(tmp_path / "copy")))
        if refused != loses and (loses or row[0] != "~"):
            wrong.append(f"{'missed' if loses else 'needless'}: {row}")
    assert wrong == []
    assert labels == ({False} if state == "clean" else {True, False})
