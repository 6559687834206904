"""A word that is not known beforehand may be any word. Types cannot show a rule that forgets this, so tests do.

See also the fixture `unknown_paths_show`, which watches every test of the guard.
"""

import pytest

LOSING = """
git checkout -- <README>
git checkout <main> README
git checkout -f <other>
git restore --source=<main> README
git restore -SW <README>
git switch -f <other>
git rm -f <README>
git mv -f src/app.py <README>
git checkout-index -f <README>
git read-tree --reset -u <main>
git clean -f <notes>
git -C <src> clean -f
git stash <drop>
git stash drop <0>
git reflog delete <stash@{0}>
git branch -D <wip>
git branch -f <wip> main
git checkout -B <wip> main
git update-ref -d <refs/heads/wip>
git update-ref -d <refs/stash>
git worktree add -B <wip> ../wt main
git reflog <expire> --expire=now --all
git push . :<wip>
git show main:README > <README>
"""


@pytest.fixture
def busy(repo):
    repo.sh("""
        git branch other; git checkout -qb wip; echo 1 > wip.txt; git add -A; git commit -qm wip; git checkout -q -
        echo 2 > README; git stash -q; echo 3 > README; echo 4 > notes; echo 5 > src/new
    """)


def test_a_command_that_loses_work_is_still_refused_when_an_operand_is_unknown(busy, refusal):
    passed = []
    for row in LOSING.strip().split("\n"):
        before, _, rest = row.rpartition("<")
        word, _, after = rest.partition(">")
        spellings = (word, '"$X"', f'{word[:-1]}"$X"')
        passed += [before + it + after for it in spellings if not refusal(before + it + after)]
    assert not passed, "\n".join(passed)
