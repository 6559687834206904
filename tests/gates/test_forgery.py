"""None of these opens a gate."""

import functools
import itertools
import json
import operator
import subprocess

import pytest

from agentgate_hooks.approvals import evidence, statement
from agentgate_hooks.gates import collect, signing
from agentgate_hooks.gates.values import Scope
from tests.people import Person, evidence_files, gates, govern, statuses

TWO = "gates: {payments: {paths: [pay/], approvals: 2}}"


def signed_by(repo, who, gate="payments", **fields):
    """Sign as `approve` would, without its refusals."""
    facts = collect.gather(repo.git, repo.state, Scope())
    said = signing.compose(facts, facts.target(gate), facts.rules.people["ana"], "approve")._replace(**fields)
    return repo.path / evidence.write(repo.state, str(repo.path), statement.sign(said, str(who.key)))


def rewrite(file, edit):
    document = json.loads(file.read_text())
    edit(document)
    file.write_text(json.dumps(document))


@pytest.mark.parametrize(
    "edit",
    [
        lambda file: file.pop("signature"),
        lambda file: file.update(signature=""),
        lambda file: file.update(signature=file["signature"].replace("U1NIU0lH", "U1NIU0lI")),
        lambda file: file.update(payload="import os"),
        lambda file: file["statement"]["predicate"].update(expires="2099-01-01T00:00:00Z"),
        lambda file: file["statement"]["predicate"].update(signer="bo"),
        lambda file: file["statement"]["predicate"].update(extra=1),
    ],
)
def test_an_unsigned_or_edited_file(shop, ana, edit):
    repo = shop()
    rewrite(file := signed_by(repo, ana), edit)
    gate = gates(repo)["payments"]
    assert gate["status"] == "invalid"
    assert file.name in gate["reason"]


def test_an_approval_pointed_at_other_work(approved):
    approved.sh("echo 'steal()' >> pay/a.py")
    new = gates(approved)["payments"]["id"]
    rewrite(evidence_files(approved)[0], lambda file: file["statement"]["subject"][0]["digest"].update(sha256=new))
    assert statuses(approved) == {"payments": "invalid"}


def test_a_strangers_key(shop):
    repo, eve = shop(), Person("eve")
    assert eve.attempt(repo, "payments").code == 1
    signed_by(repo, eve)
    assert "its key is not in the policy" in gates(repo)["payments"]["reason"]


def test_a_key_added_in_the_same_change(shop):
    repo, eve = shop(), Person("eve")
    assert eve.enroll(repo).code == 0
    signed_by(repo, eve, signer="eve")
    signed_by(repo, eve, "policy", signer="eve")
    assert statuses(repo) == {"policy": "invalid", "payments": "invalid"}


@pytest.mark.parametrize("edit", ["sed -i 's/approvals: 1/approvals: 0/' $0", "rm $0", "ln -sf ../README $0"])
def test_a_weaker_rule_in_the_same_change(shop, edit):
    repo = shop()
    repo.sh(edit.replace("$0", ".agentgate/policy.yaml"))
    found = statuses(repo)
    assert found["payments"] == "missing"
    assert found["policy"] != "open"


def test_one_person_with_two_keys(repo, ana, bo):
    second = Person("ana", file="second")
    people = f'people: {{ana: {{keys: ["{ana.public}", "{second.public}"]}}, {bo.entry}}}\n'
    govern(repo, people + TWO)
    repo.write("pay/a.py", "pay()\n")
    ana.approve(repo, "payments")
    signed_by(repo, second, signer="bo")
    assert "has 1" in gates(repo)["payments"]["reason"]
    bo.approve(repo, "payments")
    assert [yes["by"] for yes in gates(repo)["payments"]["approvals"]] in (["ana", "bo"], ["bo", "ana"])
    assert statuses(repo) == {"payments": "open"}


def test_an_agents_key_which_is_flagged_on_its_own_work(shop, bot):
    repo = shop()
    repo.sh("git commit -qam work", env=bot.identity)
    assert "the agent bot's" in bot.attempt(repo, "payments").out
    signed_by(repo, bot, signer="bot")
    gate = gates(repo)["payments"]
    assert (gate["status"], gate["flags"]) == ("invalid", ["self-approved"])


def test_a_signature_for_another_gate_or_kind(shop, ana):
    repo = shop("gates: {payments: {paths: [pay/], approvals: 1}, audit: {paths: [pay/], approvals: 1}}")
    file = signed_by(repo, ana, "audit")
    file = file.rename(file.with_name(file.name.replace("audit", "payments")))
    signed_by(repo, ana, kind="plan")
    assert statuses(repo) == {"payments": "missing", "audit": "open"}
    rewrite(file, lambda file: file["statement"]["subject"][0].update(name="payments"))
    assert statuses(repo) == {"payments": "invalid", "audit": "missing"}


def test_a_signature_for_another_namespace(shop, ana):
    repo = shop()
    file = signed_by(repo, ana)
    message = statement.parse(file.read_bytes()).statement.canonical()
    made = subprocess.run(["ssh-keygen", "-Y", "sign", "-n", "git", "-f", ana.key], input=message, capture_output=True)
    rewrite(file, lambda file: file.update(signature=made.stdout.decode()))
    assert "namespace `git`" in gates(repo)["payments"]["reason"]


def test_an_approval_dated_ahead_to_outlast_its_expiry(shop, ana):
    repo = shop()
    signed_by(repo, ana, time="2099-01-01T00:00:00Z", expires="2099-01-02T00:00:00Z")
    assert statuses(repo) == {"payments": "invalid"}


def test_someone_whom_the_gate_does_not_name(shop, bo):
    repo = shop("gates: {payments: {paths: [pay/], approvals: 1, from: [ana]}}")
    assert "only ana may approve" in bo.attempt(repo, "payments").out
    signed_by(repo, bo, signer="bo")
    assert statuses(repo) == {"payments": "invalid"}


@pytest.mark.parametrize(
    "hide",
    [
        "echo 'import os' > run.py",
        "mkdir deep; echo '{}' > deep/a.json",
        "ln -s ../../pay/a.py link.json",
        "echo 'rm x' > run.json; chmod +x run.json",
        "git init -q lib.json; git -C lib.json commit -q --allow-empty -m code",
    ],
)
def test_code_hidden_in_the_evidence_folder(shop, ana, hide):
    repo = shop()
    signed_by(repo, ana)
    repo.sh(hide, cwd=".agentgate/evidence")
    wanted = {"(evidence)": "invalid", "payments": "open"}
    assert statuses(repo) == wanted
    repo.sh("git add -A 2>/dev/null")
    assert statuses(repo, "--staged") == wanted
    repo.sh("git commit -qm hide")
    assert statuses(repo, "--head", "HEAD") == wanted


@pytest.mark.parametrize("flag", ["--no-assume-unchanged", "--assume-unchanged", "--skip-worktree"])
def test_a_committed_evidence_file_is_judged_as_it_is_on_disk(approved, flag):
    approved.sh("git add -A; git commit -qm work; git branch -f main; echo 'more()' >> pay/a.py")
    (old,) = evidence_files(approved)
    approved.sh(f"git update-index {flag} {old}; echo 'import os' > {old}; chmod +x {old}")
    assert statuses(approved)["(evidence)"] == "invalid"


def test_the_evidence_folder_as_a_link(shop, ana):
    repo = shop()
    repo.sh("ln -s ../src .agentgate/evidence")
    assert statuses(repo)["(evidence)"] == "invalid"
    assert "symbolic link" in ana.attempt(repo, "payments").out


def test_a_broken_file_is_named_and_does_not_hide_a_valid_one(approved):
    (valid,) = evidence_files(approved)
    broken = {
        "a-cut.json": valid.read_bytes()[:200],
        valid.name.replace("ana", "aaa"): b"\xff\x00",
        "deep.json": b"[" * 100_000,
        "large.json": b" " * (5 * 2**20),
        "empty.json": b"",
        "twice.json": valid.read_bytes().replace(b'"version": 1', b'"version": 1, "version": 1'),
    }
    for name, data in broken.items():
        valid.with_name(name).write_bytes(data)
    ran = approved.agentgate("verify")
    assert ran.code == 0
    assert all(f"{name} counts for nothing" in ran.err for name in broken)
    assert all(line.startswith("advice: ") for line in ran.err.splitlines())


ODD_JSON = [
    *("null", "true", "-1", "1e999", "9" * 5000, '""', '"\\ud800"', '"\\u0000"', '"--help"', '"0"', "[]", "[[]]", "{}"),
    *('["\\ud800"]', '{"a": 1e999}', '{"\\ud800": "\\ud800"}', '{"pay/a.py": "x"}', '"0001-01-01T00:00:00Z"'),
    *(f'"{"f" * size}"' for size in (40, 64, 200_000)),
]


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [found for key, one in inner for found in ((*path, key), *places(one, (*path, key)))]


def test_no_value_in_another_file_hides_a_valid_one_or_stops_a_command(approved, bo):
    (valid,) = evidence_files(approved)
    for number, (path, odd) in enumerate(itertools.product(places(json.loads(valid.read_text())), ODD_JSON)):
        document = json.loads(valid.read_text())
        functools.reduce(operator.getitem, path[:-1], document)[path[-1]] = "ODD"
        if (text := json.dumps(document).replace('"ODD"', odd)) != json.dumps(json.loads(valid.read_text())):
            valid.with_name(f"{valid.stem}-{number}.json").write_text(text)
    assert statuses(approved) == {"payments": "open"}
    valid.unlink()
    assert statuses(approved) == {"payments": "invalid"}
    approved.sh("echo 'more()' >> pay/a.py")
    assert approved.agentgate("verify").code == 1
    bo.approve(approved, "payments")
    assert approved.agentgate("verify").code == 0


def test_a_stop_by_a_stranger_shuts_nothing(approved):
    signed_by(approved, Person("eve"), answer="stop")
    assert statuses(approved) == {"payments": "open"}


def test_an_edited_entry_in_the_record_may_have_been_a_no(approved, ana):
    ana.revoke(approved, "payments")
    approved.sh('rm .agentgate/evidence/*revoke.json; sed -i \'s/"revoke"/"rebuke"/\' .git/agentgate/record/*.jsonl')
    assert statuses(approved) == {"payments": "rejected"}
    ana.approve(approved, "payments")
    assert statuses(approved) == {"payments": "open"}
