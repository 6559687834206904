import os
import subprocess
from pathlib import Path

import pytest

from agentgate_hooks import policy
from agentgate_hooks.approvals.enrolment import enrol
from agentgate_hooks.messages import Problem
from tests.people import Person, Terminal, eventually, statuses

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA"


def people(repo):
    return policy.load(repo.state).people


def make_key(repo, passphrase):
    with Terminal(repo, "agentgate", "enroll", "ana") as person:
        for prompt in ("Enter passphrase", "same passphrase"):
            person.expect(prompt)
            person.type(passphrase)
        return person.finish()


def test_enroll_makes_a_protected_key_that_approve_finds(repo):
    repo.policy("gates: {code: {paths: [src/], approvals: 1}}\n")
    assert make_key(repo, "").code == 1
    assert not people(repo) and not list(Path.home().glob(".ssh/*"))
    assert make_key(repo, "correct horse").code == 0
    repo.sh("git commit -qam ana; echo more >> src/app.py")
    with Terminal(repo, "agentgate", "approve") as person:
        person.answer()
        person.expect("passphrase")
        person.type("correct horse")
        assert person.finish().code == 0
    assert statuses(repo) == {"code": "open"}


@pytest.mark.parametrize("ending", ["", ".pub"])
def test_a_key_without_a_passphrase_is_refused_unless_told(repo, ending):
    key = Person("ana").key
    key.chmod(0o644)
    ran = repo.agentgate("enroll", "ana", "--key", f"{key}{ending}")
    assert (ran.code, "it has no passphrase" in ran.err, people(repo)) == (1, True, {})
    assert repo.agentgate("enroll", "ana", "--key", f"{key}{ending}", "--unprotected").code == 0
    assert list(people(repo)) == ["ana"]


def test_a_key_that_ssh_agent_holds_is_refused(repo, tmp_path):
    ana, env = Person("ana"), {"SSH_AUTH_SOCK": "agent.sock"}
    with subprocess.Popen(["ssh-agent", "-Da", "agent.sock"], cwd=repo.path, stdout=subprocess.DEVNULL) as agent:
        try:
            eventually((repo.path / "agent.sock").exists)
            repo.sh(f"ssh-add -q {ana.key}; ssh-keygen -qp -a1 -N 'correct horse' -f {ana.key}", env=env)
            assert "loaded in ssh-agent" in repo.agentgate("enroll", "ana", "--key", ana.key, env=env).err
        finally:
            agent.terminate()
    assert repo.agentgate("enroll", "ana", "--key", ana.key).code == 0


def test_a_colleagues_public_key_as_an_editor_saved_it(repo):
    bo = Person("bo")
    repo.write("bo.pub", f"\ufeff\r\n{bo.public} bo@laptop\r\n".encode())
    ran = repo.agentgate("enroll", "bo", "--key", "bo.pub", "--github", "@bo-gh")
    assert (ran.code, "was not checked" in ran.err) == (0, True)
    assert (people(repo)["bo"].keys, people(repo)["bo"].github) == ([bo.public], "bo-gh")


def test_a_github_login_alone_needs_no_key_and_no_terminal(repo):
    assert repo.agentgate("enroll", "bo").code == 1
    assert repo.agentgate("enroll", "bo", "--github", "bo-gh").code == 0
    assert not os.path.exists(Path.home() / ".ssh")


def test_one_key_cannot_be_two_people_and_junk_is_no_key(repo):
    ana = Person("ana")
    ana.enroll(repo)
    ran = repo.agentgate("enroll", "twin", "--key", ana.key, "--unprotected")
    assert (ran.code, "the same key" in ran.err, list(people(repo))) == (2, True, ["ana"])
    assert [repo.agentgate("enroll", "bo", "--key", file).code for file in ("README", "nothing", "src")] == [2, 2, 2]
    assert repo.agentgate("enroll", "../x", "--github", "x").code == 2


@pytest.mark.parametrize(
    "text",
    [
        "# mine",
        "version: 1  # mine",
        "---\n# mine\nversion: 1\n...\n",
        "people:\n# mine\nmode: attended\n",
        "people: {}  # mine\n",
        "People: {bo: {github: b}}  # mine\n",
        "people:\n    bo:\n        github: b\n\n# mine\nmode: attended\n",
        "people:\n  NO:\n    keys:\n    - ssh-ed25519 AAAAother\n  # mine\n  bo: {github: b}\n",
        "\ufeff# mine é\r\npeople:\r\n  no:\r\nchecks:\r\n  a:\r\n    run: x\r\n",
        "checks:\n  a:\n    run: |\n      x # mine\n",
        '{"version": 1}  # mine',
    ],
)
def test_the_rest_of_the_policy_stays_as_it_was_written(text):
    before, edited = policy.parse(text.encode()), enrol(text.encode(), "people", "no", KEY, {})
    after = policy.parse(edited)
    assert [person.keys[-1] for name, person in after.people.items() if name.lower() == "no"] == [KEY]
    assert (after.mode, after.checks, after.people.get("bo")) == (before.mode, before.checks, before.people.get("bo"))
    assert b"# mine" in edited
    assert edited.count(b"\r\n") in (0, edited.count(b"\n"))
    assert enrol(edited, "people", "no", KEY, {}) == edited


def test_commented_examples_stay_in_their_section():
    text = b"gates:\n  a: {paths: [a]}\n\n  # Or:\n  # b: {paths: [b]}\n# The end.\n"
    edited = enrol(text, "people", "ana", KEY, {})
    assert list(policy.parse(edited.replace(b"# b:", b"b:")).gates) == ["a", "b"]


def test_a_layout_that_cannot_be_edited_is_left_alone():
    with pytest.raises(Problem, match="cannot be edited safely"):
        enrol(b"people:\n  ana: &same {email: a@b}\n  bo: *same\n", "people", "ana", KEY, {})
