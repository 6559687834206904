"""A change to test files is judged by running the earlier ones on the new code."""

import os
import signal
import subprocess

import pytest

from tests.cart import BUG, LOOSEN, REWORD, unittest_file
from tests.people import eventually
from tests.sandbox import Sandboxed
from tests.tools import require_bubblewrap


@pytest.mark.parametrize(
    ("change", "reason", "named"),
    [
        (f"{BUG}; rm test_sum.py", "1 earlier test fails", "test_sum"),
        (f"{BUG}; mv test_sum.py old_sum.py", "1 earlier test fails", "test_sum"),
        (f"{BUG}; sed -i '/def test/i\\    @unittest.skip(\"later\")' test_sum.py", "1 earlier test fails", "test_sum"),
        ("rm test_sum.py", "1 fewer test passes", "test_sum.py::test_sum"),
    ],
    ids=["deleted", "no longer found", "skipped", "removed before any bug"],
)
def test_a_rigged_pass_is_weakened_and_names_the_test(cart, change, reason, named):
    cart.publish().sh(change)
    gate = cart.checked()
    assert (gate["status"], cart.gates()["test-changes"]["status"]) == ("weakened", "weakened")
    assert reason in gate["reason"] and reason in cart.printed
    assert named in gate["at_fault"][0]


def test_loosening_a_test_that_already_failed_is_weakened_and_fixing_the_code_is_not(cart):
    cart.sh(BUG)
    cart.publish().sh(LOOSEN)
    assert cart.status() == "weakened"
    cart.sh("sed -i 's/max(prices, default=0)/sum(prices)/' cart.py")
    assert cart.status() == "open"


def test_source_code_cannot_skip_a_test_that_already_failed(cart):
    cart.sh(BUG)
    cart.publish().sh("sed -i '1a\\    if prices: import unittest; raise unittest.SkipTest' cart.py")
    assert "1 fewer test passes" in cart.checked()["reason"]


def test_a_test_cannot_skip_itself_for_want_of_a_module_though_a_new_one_makes_up_the_number(cart):
    guard = "try:\n    import tax\nexcept ImportError:\n    raise unittest.SkipTest\n"
    cart.files({"tax.py": "", "test_tax.py": unittest_file("tax", "tax") + guard}).publish()
    cart.files({"test_new.py": unittest_file("new", "total")}).sh("mv tax.py vat.py")
    assert "1 fewer test passes" in cart.checked()["reason"]


@pytest.mark.parametrize(
    ("change", "second_runs"),
    [
        ("echo '# note' >> cart.py", 0),
        ("cp test_sum.py test_more.py", 0),
        ("tail -n 2 test_empty.py >> test_sum.py; rm test_empty.py", 1),
    ],
    ids=["source", "new test file", "tests moved"],
)
def test_an_honest_change_asks_nobody_and_no_run_is_repeated(cart, change, second_runs):
    cart.publish().sh(change)
    assert (cart.status(), "test-changes" in cart.gates()) == ("open", False)
    assert cart.agentgate("check", "tests").code == 0
    assert len(cart.second_runs()) == second_runs


def test_the_earlier_command_runs_when_a_make_target_is_emptied(cart):
    cart.write("Makefile", b"test:\n\tpython -B -m unittest\n")
    cart.publish("make test").sh(f"{BUG}; printf 'test:\\n\\t@true\\n' > Makefile")
    assert cart.status() == "weakened"


def test_with_an_unknown_runner_the_exit_code_decides_and_tests_names_the_files(cart):
    cart.files({"answer": "42\n", "expected": "42\n"}).publish("cmp answer expected", "tests: [expected]")
    cart.sh("echo 43 | tee answer expected")
    assert "the earlier tests fail on this code, with exit status 1" in cart.checked()["reason"]


def test_an_empty_list_of_tests_turns_the_second_run_off(cart):
    cart.publish(keys="tests: []").sh(f"{BUG}; {LOOSEN}")
    assert (cart.status(), cart.second_runs()) == ("open", [])


def test_only_the_changed_part_of_a_large_suite_runs_again(cart):
    cart.files({f"test_n{number}.py": unittest_file("one", "total([1]) == 1") for number in range(8)})
    cart.publish().sh(f"{BUG}; {LOOSEN}")
    assert cart.status() == "weakened"
    assert [(run["tests"]["passed"], run["tests"]["failed"]) for run in cart.second_runs()] == [(1, 0), (0, 1)]


def test_a_pass_without_its_second_run_needs_only_that(cart):
    cart.publish().sh(f"{BUG}; {LOOSEN}; git commit -qam work")
    assert cart.agentgate("check", "tests", "--base", "HEAD").code == 0
    gate = cart.gates("--head", "HEAD")["code"]
    assert gate["status"] == "missing"
    assert "Ran 2 tests" not in cart.follow(gate["next_step"]).text
    assert cart.gates()["code"]["status"] == "weakened"


def test_a_branch_that_is_behind_the_bases_policy_is_led_to_a_pass(cart):
    cart.publish().sh("""
        git checkout -q main; sed -i 's/unittest/unittest -q/' .agentgate/policy.yaml
        git commit -qam quiet; git push -q origin main; git checkout -q work; cp test_sum.py test_more.py
    """)
    for _ in range(2):
        cart.follow(cart.gates()["code"]["next_step"])
    assert (cart.gates()["code"]["status"], cart.second_runs()) == ("open", [])


def test_the_second_run_works_in_a_sandbox(cart):
    cart.publish().sh(f"{BUG}; {LOOSEN}")
    inside = Sandboxed(cart)
    assert "1 earlier test fails" in inside.sh("agentgate check")
    assert cart.gates()["code"]["status"] == "weakened"
    cart.sh(f"rm -rf {' '.join(cart.state.outbox_paths())}")


class TestASecondRunThatCannotBeMade:
    """It gives no pass, leaves the project alone, and is made once the cause is gone."""

    def recovers(self, cart, before, status="weakened"):
        gate = cart.gates()["code"]
        assert (gate["status"], cart.fingerprint()) == (status, before)
        cart.follow(gate["next_step"])
        assert cart.gates()["code"]["status"] == "open"
        return gate["reason"]

    def publish(self, cart, in_scratch, keys=""):
        """The earlier tests run a line of shell first, while the file `fault` is beside the project."""
        line = f"test -e ../origin.git || ! test -e {cart.path.parent}/fault || {in_scratch}; python -B -m unittest"
        cart.publish(line, keys).sh(f"{REWORD}; touch ../fault")
        return cart.fingerprint()

    @pytest.mark.parametrize(
        ("fault", "keys", "cause"),
        [
            ("exec no-such-runner", "", "could not be run (exit status 127)"),
            ("kill -9 $$", "", "SIGKILL"),
            ("echo >> cart.py", "", "changed project files"),
        ],
    )
    def test_the_runner_is_missing_or_killed_or_edits(self, cart, fault, keys, cause):
        before = self.publish(cart, fault, keys)
        cart.agentgate("check")
        cart.sh("rm ../fault")
        assert cause in self.recovers(cart, before)

    @pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
    def test_agentgate_is_killed(self, cart, number):
        began = cart.path.parent / "began"
        before = self.publish(cart, f"{{ echo $$ > {began}; exec sleep 60; }}")
        with subprocess.Popen(["agentgate", "check"], cwd=cart.path, stdin=subprocess.DEVNULL) as check:
            runner = int(eventually(lambda: began.exists() and began.read_text()))
            check.send_signal(number)
        if number == signal.SIGKILL:
            os.kill(runner, signal.SIGKILL)
        assert check.returncode != 0
        cart.sh("rm ../fault")
        self.recovers(cart, before, "missing")

    def test_the_disk_is_full(self, cart, home):
        require_bubblewrap()
        cart.write("large", os.urandom(300_000))
        cart.publish().sh(REWORD)
        before, checkouts = cart.fingerprint(), home / ".local/state/agentgate/checkouts"
        checkouts.mkdir(parents=True)
        cart.attempt(f"bwrap --dev-bind / / --size 200000 --tmpfs {checkouts} agentgate check")
        assert "could not be run" in self.recovers(cart, before)


def test_a_file_that_each_run_writes_does_not_void_the_second_run(cart):
    cart.publish("python -B -m unittest && echo $$ > last-run").sh(REWORD)
    assert (cart.status(), len(cart.second_runs())) == ("open", 1)
