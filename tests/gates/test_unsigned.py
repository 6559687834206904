"""A yes without keys, given to `approve` or to a git hook on a real terminal."""

import json
import re

import pytest

from tests.cart import BUG, CODE_GATE, LOOSEN
from tests.people import PROMPT, Person, Terminal, evidence_files

AT_COMMIT = CODE_GATE.replace("]}}", "], at: commit}}")


def say(cart, script, answer=None, **options):
    """Run a script on a terminal, and give every question this answer, or a yes."""
    with Terminal(cart, "sh", "-ec", script, **options) as terminal:
        while asked := terminal.maybe(PROMPT):
            terminal.type(answer or asked[1])
        return terminal.finish()


def committed_answers(cart, revision="HEAD"):
    return len(cart.sh(f"git ls-tree --name-only {revision} .agentgate/evidence/").split())


def test_the_screen_shows_the_test_and_a_yes_is_for_exactly_those_changes(cart):
    cart.publish().sh(f"{BUG}; {LOOSEN}")
    assert cart.status() == "weakened"
    screen = say(cart, "agentgate approve").out
    assert re.search(r"(?s)test_sum in test_sum.py.*before.*== 3.*now.*>= 0.*FAIL: test_sum", screen), screen
    assert re.search(r"was approved at \S+ \(unsigned\)", screen)
    assert json.loads(evidence_files(cart)[0].read_text())["unsigned"] is True
    assert {name: gate["flags"] for name, gate in cart.gates().items()} == {
        "code": ["tests-changed"],
        "test-changes": ["unsigned"],
    }
    cart.sh("echo '# note' >> cart.py")
    assert cart.status() == "open"
    cart.sh("rm test_empty.py")
    assert cart.status() == "weakened"


def test_an_unsigned_yes_stops_counting_once_the_base_lists_someone(cart):
    cart.publish().sh(f"{BUG}; {LOOSEN}")
    cart.checked()
    assert say(cart, "agentgate approve test-changes").code == 0
    cart.sh(f"""
        git worktree add -q ../main main; cd ../main; echo 'people: {{{Person("ana").entry}}}' >> .agentgate/policy.yaml
        git commit -qam ana; git push -q origin main
    """)
    assert cart.gates()["code"]["status"] == "weakened"


@pytest.mark.parametrize(
    "edit",
    [
        "sed -i 's/unittest/unittest -q/' .agentgate/policy.yaml",
        "sed -i 's/tests/unit/' .agentgate/policy.yaml",
        f"sed -i /gates/d .agentgate/policy.yaml; {BUG}",
    ],
    ids=["new command", "renamed check", "gate removed"],
)
def test_a_change_of_the_policy_lands_with_a_yes_and_not_without(cart, edit):
    cart.publish(hooks=True).sh(f"{edit}; git commit -qnam policy")
    assert "approve policy" in cart.attempt("git push -q origin HEAD:main").out
    refused = say(cart, "git push -q origin HEAD:main")
    assert refused.code == 1
    cart.sh(re.search(r"git add .*", refused.out)[0])
    assert committed_answers(cart, "origin/main") == 1


def test_a_test_command_can_be_replaced_by_another_kind_of_check(cart):
    cart.publish().sh("sed -i 's/tests: {.*/tests: {external: true}/' .agentgate/policy.yaml")
    assert say(cart, "agentgate approve policy").code == 0
    cart.sh('echo PASS | agentgate end "$(agentgate begin tests)" --verdict -')
    assert cart.agentgate("verify").code == 0


@pytest.mark.parametrize(
    "commit", ["git add -A; git commit -qm work", "git commit -qam work", "git commit -qm work cart.py test_sum.py"]
)
def test_a_commit_asks_and_goes_on_with_the_answer(cart, commit):
    cart.publish(gates=AT_COMMIT, hooks=True).sh(f"{BUG}; {LOOSEN}")
    assert say(cart, commit).code == 0
    assert (committed_answers(cart), cart.sh("git status --short")) == (1, "")


def test_a_commit_is_refused_without_a_yes_and_an_agent_is_not_asked(cart):
    cart.publish(gates=AT_COMMIT, hooks=True).sh(f"{BUG}; {LOOSEN}")
    assert say(cart, "git commit -qam work", "q").code == 1
    as_agent = say(cart, "git commit -qam work", env={"AI_AGENT": "1"})
    assert (as_agent.code, re.search(PROMPT, as_agent.out), evidence_files(cart)) == (1, None, [])


def test_nobody_is_asked_while_the_tests_fail(cart):
    cart.publish(gates=AT_COMMIT, hooks=True).sh(f"{BUG}; echo '# note' >> .agentgate/policy.yaml")
    with Terminal(cart, "git", "commit", "-qam", "work") as terminal:
        assert not terminal.maybe(PROMPT)
        assert "The commit is refused" in terminal.screen


def test_a_merge_asks_and_its_commit_holds_the_answer(cart):
    cart.publish(hooks=True).sh(f"git remote remove origin; {BUG}; {LOOSEN}; git commit -qnam w; git checkout -q main")
    cart.sh(re.search(r"with it: (.*)", say(cart, "git merge --no-ff --no-edit work").out)[1])
    assert (committed_answers(cart), cart.sh("git status --short; git rev-list --merges --count @")) == (1, "1")


def test_the_command_after_a_forced_push_works_from_any_folder_and_commits_nothing_else(cart):
    cart.publish(gates=CODE_GATE.replace("]}}", "], at: push}}"), hooks=True).sh(f"""
        git commit -qn --allow-empty -m first; git push -q --no-verify origin work
        {BUG}; {LOOSEN}; git commit -qna --amend -m second; mkdir docs; echo draft > docs/a; git add docs
    """)
    cart.sh(re.search(r"git add .*", say(cart, "git push -qf origin work").out)[0], cwd="docs")
    assert (committed_answers(cart, "origin/work"), cart.sh("git status --short")) == (1, "A  docs/a")


@pytest.mark.parametrize("order", ["agentgate approve; git commit -qam fix", "git commit -qam fix; agentgate approve"])
def test_a_yes_from_approve_reaches_the_base_without_being_staged_by_hand(cart, order):
    cart.publish(hooks=True).sh(f"{BUG}; {LOOSEN}")
    assert cart.status() == "weakened"
    said = say(cart, order).out
    pushed = cart.attempt("git push -q origin HEAD:main")
    if order.endswith("approve"):
        assert re.findall(r"advice: .*(agentgate approve \S+)", said) == ["agentgate approve test-changes"]
        cart.sh(re.search(r"git add .*", pushed.out)[0])
    assert (committed_answers(cart, "origin/main"), cart.sh("git status --short")) == (1, "")


def test_approve_names_the_check_that_has_to_come_first(cart):
    cart.publish().sh(f"{BUG}; {LOOSEN}")
    assert "once this work is checked: agentgate check" in say(cart, "agentgate approve").out
