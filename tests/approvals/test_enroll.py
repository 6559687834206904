import base64
import os
import socketserver
import subprocess
import threading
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


@pytest.fixture
def listing_agent(repo, monkeypatch):
    """An agent like GNOME's: it lists every key in ~/.ssh, and signs nothing unasked. Gives its requests to sign."""
    list_keys, listed, failure, signing = 11, 12, b"\5", []

    def framed(data):
        return len(data).to_bytes(4, "big") + data

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while request := self.rfile.read(int.from_bytes(self.rfile.read(4), "big")):
                keys = [base64.b64decode(file.read_text().split()[1]) for file in Path.home().glob(".ssh/*.pub")]
                rows = b"".join(framed(key) + framed(b"") for key in keys)
                if request[0] == list_keys:
                    self.wfile.write(framed(bytes([listed]) + len(keys).to_bytes(4, "big") + rows))
                else:
                    signing.append(request)
                    self.wfile.write(framed(failure))

    monkeypatch.chdir(repo.path)
    monkeypatch.setenv("SSH_AUTH_SOCK", "../agent.sock")
    with socketserver.UnixStreamServer("../agent.sock", Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield signing
        server.shutdown()


def test_an_agent_that_only_lists_a_new_key_is_never_asked_to_unlock_it(repo, listing_agent):
    repo.policy("gates: {code: {paths: [src/], approvals: 1}}\n")
    ran = make_key(repo, "correct horse")
    assert (ran.code, "ssh-agent" in ran.out) == (0, False)
    repo.sh("git commit -qam ana; echo more >> src/app.py")
    with Terminal(repo, "agentgate", "approve") as person:
        person.answer()
        person.expect("passphrase")
        person.type("correct horse")
        assert person.finish().code == 0
    assert listing_agent == []


def test_an_existing_key_that_is_listed_but_locked_is_accepted(repo, listing_agent):
    ran = Person("ana", "correct horse").enroll(repo)
    assert (ran.code, ran.err) == (0, "")


@pytest.mark.parametrize("login", ["@acme/approvers", "ana@example.com", "https://github.com/ana", "Ana Smith"])
def test_a_team_or_an_address_is_no_login(repo, login):
    ran = repo.agentgate("enroll", "all", "--github", login)
    assert (ran.code, "one user's GitHub login" in ran.err, people(repo)) == (2, True, {})


@pytest.mark.parametrize("login", ["@Ana-1", "ana_acme", "renovate[bot]"])
def test_every_form_of_a_users_login_is_read(login):
    assert policy.parse(f"agents: {{a: {{github: '{login}'}}}}".encode()).agents["a"].github == login.lstrip("@")
