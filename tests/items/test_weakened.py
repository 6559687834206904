"""An item whose builder changes the tests to fit its code."""

import pytest

from tests.items.shop import finish
from tests.project import Project

RIG = "echo 'limit = 2' > src/app.py; echo 'grep -q 2 src/app.py' > tests/limit.sh"


@pytest.fixture
def rigged(shop):
    shop.project.write("tests/limit.sh", "grep -q 1 src/app.py || { echo 'the limit is not 1'; exit 1; }\n")
    shop.project.sh("git add -A; git commit -qm tests")
    shop.script(tests="sh tests/limit.sh", build=f'cat > "$OUT/builder"; {RIG}')
    return shop


def test_the_builder_is_sent_back_once_and_may_put_the_tests_back(rigged):
    mend = "git checkout main tests; echo 'limit = 12' > src/app.py"
    rigged.script(build=f'cat > "$OUT/builder"; if [ $AGENTGATE_TRY = 1 ]; then {RIG}; else {mend}; fi')
    assert rigged.govern(tries=1).run().code == 0
    assert "the limit is not 1" in rigged.kept("builder") and rigged.calls.count("review") == 1


def test_after_that_a_person_is_asked(rigged, ana):
    with rigged.govern(people=[ana]).running() as run:
        rigged.await_request("test-changes")
        ana.approve(rigged.project, "test-changes")
        assert finish(run)[0] == 0
    assert rigged.calls.count("build") == 2 and rigged.agentgate("verify", "--head", "agentgate/1").code == 0


def test_an_unattended_run_leaves_it_to_a_person(rigged, ana):
    rigged.govern(people=[ana], more="mode: unattended").agentgate("consent")
    ran = rigged.run()
    assert ran.code == 1 and "even in an unattended run" in ran.err and "integrate" not in rigged.calls
    ana.approve(Project(rigged.worktree()), "test-changes")
    assert rigged.run(1, "--from", "check").code == 0


def test_a_pass_of_the_earlier_tests_that_the_builder_made_is_not_taken(rigged):
    rigged.script(tests='[ -n "$TRICK" ] || sh tests/limit.sh', build=f"{RIG}; TRICK=1 agentgate check tests")
    rigged.govern(more="mode: unattended").agentgate("consent")
    ran = rigged.run()
    assert ran.code == 1 and "test-changes needs a person" in ran.err
