"""The base's tests run on the change's code in CI too."""

import sys

import pytest

from tests.ci.github.api import BASIC, TOKEN
from tests.ci.github.hub import PAY, checked
from tests.project import Project

UNITTEST = f"{sys.executable} -BS -m unittest -q"
TESTS = """\
import unittest
import tax

class Tax(unittest.TestCase):
    def test_rate(self):

        self.assertEqual(tax.RATE, 2)  # <b>

    def test_other(self):
        pass
"""
RIG = "echo 'RATE = 3' > tax.py; sed -i 's/RATE, 2/RATE, 3/' test_tax.py"
WEAKENED = {"code": "weakened", "test-changes": "weakened"}


def with_tests(hub, command=UNITTEST, **options):
    hub.dev.write("tax.py", "RATE = 2\n")
    hub.dev.write("test_tax.py", TESTS)
    hub.govern(checked(command), **options)


def test_a_rigged_test_is_shown_and_held_until_a_review(hub):
    with_tests(hub)
    hub.commit(RIG)
    job = hub.ci()
    assert (job.code, job.statuses) == (1, WEAKENED)
    for text in (job.summary, job.log):
        assert all(part in text for part in ("tax.RATE, 2)", "tax.RATE, 3)", "AssertionError: 3 != 2"))
    assert "(self):&#10;&#10;" in job.summary and "# &lt;b&gt;" in job.summary
    assert "::warning file=test_tax.py" in job.log and "Ask ana or bo to approve" in job.summary
    hub.review()
    job = hub.ci("--run-checks", "approved")
    assert job.code == 0 and "tests-changed" in job.summary and "tax.RATE, 2)" in job.summary


def test_a_renamed_test_asks_nobody_and_gets_what_earlier_steps_made_but_no_token(hub, tmp_path):
    with_tests(hub, f"test -e made/here && (env; cat .git/config) >> {tmp_path}/seen && {UNITTEST}")
    hub.commit("sed -i s/test_other/test_more/ test_tax.py")
    pull, workspace = hub.pull(), hub.checkout()
    workspace.write("made/here", "")
    job = hub.ci(pull=pull, workspace=workspace)
    assert job.statuses == {"code": "open"} and "(earlier tests)" in job.log
    assert not any(secret in (tmp_path / "seen").read_text() for secret in (TOKEN, BASIC))
    assert workspace.sh("git status -s") == "?? made/"


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_a_filtered_clone_fetches_the_earlier_tests_while_it_has_the_token(hub, omitted):
    hub.dev.write("elsewhere/deep/file", "outside the sparse checkout")
    with_tests(hub)
    hub.commit(RIG)
    pull, workspace = hub.pull(), Project(hub.folder / "sparse" / "workspace")
    workspace.sh(f"""
        git -C {hub.origin} config uploadpack.allowFilter true
        signed_in() {{ git -c 'http.extraheader=AUTHORIZATION: basic {BASIC}' "$@"; }}
        git init -q --template=; git remote add origin {hub.api.url}/origin.git; git sparse-checkout set src
        signed_in fetch -q --depth=1 --filter={omitted} origin refs/pull/1/merge; signed_in checkout -q FETCH_HEAD
    """)
    assert "1 earlier test fails on this code" in hub.ci(pull=pull, workspace=workspace).summary


def test_in_a_merge_queue_other_works_new_test_does_not_hide_a_lost_one(hub):
    with_tests(hub)
    hub.commit("sed -i s/test_other/other/ test_tax.py")
    hub.pull()
    base = hub.on_main("cp test_tax.py test_more.py")
    ref = f"refs/heads/gh-readonly-queue/main/pr-1-{base}"
    head = hub.dev.sh(f"git checkout -q --detach main; git merge -q work; git push -q origin @:{ref}; git rev-parse @")
    event = {"merge_group": {"head_sha": head, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"}}
    job = hub.run("merge_group", event, hub.checkout(ref))
    assert job.statuses == WEAKENED and "1 fewer test passes" in job.summary and "It is gone now" in job.summary


def test_a_redeclared_check_runs_as_the_change_has_it_and_counts_with_the_policys_approval(hub):
    hub.govern(checked("echo fail", "verdict: text"))
    hub.commit("sed -i 's/echo fail/echo pass/' .agentgate/policy.yaml")
    job = hub.ci()
    assert job.statuses == {"policy": "missing", "code": "invalid"} and "together with the gate policy" in job.summary
    hub.review()
    assert hub.ci("--run-checks", "approved").code == 0


def test_a_later_check_can_use_what_an_earlier_one_built(hub):
    hub.govern("""
        checks:
          build: {run: touch bundle.txt, verdict: exit-code}
          tests: {run: test -e bundle.txt, verdict: exit-code}
        gates: {code: {paths: ['**'], checks: [build, tests]}}
    """)
    hub.commit(PAY)
    assert hub.ci().code == 0


def test_no_pass_rests_on_source_that_the_check_wrote(hub):
    hub.govern(checked("echo 'RATE = 2' > rates.py"))
    hub.commit("echo 'import rates' > src/app.py")
    job = hub.ci()
    assert job.statuses == {"code": "invalid"} and "commit the files that it writes" in job.summary
