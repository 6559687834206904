"""Generated repository states and command lines, labelled by running them."""

import os

from hypothesis import given, settings
from hypothesis import strategies as st

from agentgate_hooks.git.location import locate
from agentgate_hooks.guard import snapshot
from agentgate_hooks.state import State
from agentgate_hooks.store import restore
from tests.guard import scenes

FILES = ["one", "three", "'with space'", "lib/core.py", "memo", "lib/new.py", "ideas/plan", "secret.key", "local/db"]
PATHS = [*FILES, ".", ".", "lib", "ideas", "'*.py'", "':!one'", "one three"]
REVISIONS = ["HEAD", "HEAD~1", "other", "old", "wip", "origin/main"]
BRANCHES = ["other", "old", "wip", "main"]


def forms(*templates):
    values = {"file": FILES, "path": PATHS, "rev": REVISIONS, "branch": BRANCHES, "to": FILES}
    fields = st.fixed_dictionaries({name: st.sampled_from(choices) for name, choices in values.items()})
    return st.builds(lambda template, chosen: template.format(**chosen), st.sampled_from(templates), fields)


# No step edits a file that is already staged, or folds commits together: what those replace is, by design, not work.
WRITE = "mkdir -p $(dirname {file}); git diff --cached --quiet -- {file} && echo $((n += 1)) > {file}"
SET_UP = forms(
    *[WRITE] * 6,
    *[f"{WRITE} && git add -f {{file}}"] * 3,
    f"{WRITE} && git add {{file}} && git commit -qm work",
    f"{WRITE}; git stash -u",
    "git stash",
    "rm {file}",
    "git add -N {file}",
    "git rm --cached {file}",
    "git checkout {branch}",
    "git checkout --detach",
)
STEP = forms(
    *(f"git reset --{mode} {{rev}}" for mode in ("hard", "hard", "merge", "keep")),
    *("git reset --hard", "git reset", "git reset -- {path}", "git read-tree -u --reset {rev}"),
    *("git checkout -- {path}", "git checkout {rev} -- {path}", "git checkout {rev}", "git checkout -f {rev}"),
    *("git checkout -B {branch}", "git switch {branch}", "git switch -C {branch} {rev}", "git checkout-index -af"),
    *(f"git restore {flags} {{path}}" for flags in ("", "-S", "-SW", "-s {rev}")),
    *(f"git clean {flags}" for flags in ("-f", "-fd", "-fx", "-fX", "-fdx", "-fdX", "-f {path}", "-fdx -e {file}")),
    *(f"git stash {words}" for words in ("", "-u", "-a", "-k", "-- {path}", "pop", "pop", "apply", "drop", "clear")),
    *("git branch -D {branch}", "git branch -f {branch} {rev}", "git branch -M {branch}", "git branch kept"),
    *("git rm -rf {path}", "git rm -r --cached {path}", "git mv -f {file} {to}", "git show {rev}:one > {file}"),
    *("git add -A", "git add {path}", "git commit -qm saved", "git commit -qam saved"),
)
LINE = st.builds(str.join, st.sampled_from([" && ", "; "]), st.lists(STEP, min_size=1, max_size=3))


def test_what_passes_loses_nothing_and_a_snapshot_is_a_way_out(tmp_path):
    (first := tmp_path / "first").mkdir()
    scenes.bash(scenes.HISTORY, first)
    answers = []

    @settings(max_examples=int(os.environ.get("TEST_EXAMPLES", 80)))
    @given(st.lists(SET_UP, min_size=3, max_size=9), LINE)
    def check(set_up, line):
        top = scenes.copy(first, tmp_path / f"top{len(answers)}")  # a new path, so no earlier snapshot counts
        work = top / "work"
        scenes.bash("\n".join(set_up), work, check=False)
        before, files = scenes.held(top), scenes.files(work)
        refused = scenes.decide(line, work).refusal
        answers.append(bool(refused))
        if refused:
            taken = snapshot.before(line, str(work))
            assert scenes.decide(line, work).refusal is None
        scenes.bash(f"{line}\ngit reflog expire --expire=now HEAD; git prune", work, check=False)
        if refused:
            restore.restore(State(locate(str(work))), taken)
            kept = {path: files[path] for path, entry in taken.worktrees[0].files.items() if entry}
            assert kept.items() <= scenes.files(work).items()
        assert before <= scenes.held(top)

    check()
    assert 0.1 < sum(answers) / len(answers) < 0.7
