"""What a release stored opens whole. tests/released/ has a sample for each release, and the script that made it."""

import json
import time

import pytest

from agentgate_hooks.inbox import Inbox
from tests.people import Terminal, gates, statuses
from tests.released import sample

KINDS = {"approval", "check", "consent", "doctor", "enroll", "gate", "item", "permission", "queue", "request"}
KINDS |= {"restore", "setup", "snapshot", "step", "tool", "verdict"}


@pytest.fixture(params=sample.VERSIONS)
def shop(request, tmp_path):
    return sample.unpack(request.param, tmp_path)


def claude_hook_reply(shop, command):
    """Start the hook as Claude Code does, from the settings that the release wrote."""
    hook = json.loads(shop.read(".claude/settings.json"))["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    event = {"session_id": "s", "hook_event_name": "PreToolUse", "cwd": str(shop.path), "tool_name": "Bash"}
    return shop.sh(hook, stdin=json.dumps({**event, "tool_input": {"command": command}}))


def test_the_record_is_whole_and_goes_on(shop):
    stored = [json.loads(line) for line in shop.read(".git/agentgate/record/000001.jsonl").splitlines()]
    assert {entry["kind"] for entry in stored} >= KINDS
    listed = shop.agentgate("log", "--json", "-n", "1000").json["entries"]
    assert sorted(listed, key=lambda entry: entry["n"]) == stored
    assert "not needed" in shop.sh("agentgate log -n 1000 && agentgate log --format html --all")
    shop.sh("agentgate consent --revoke; agentgate log --verify")
    assert shop.record()[len(stored)]["previous"] == stored[-1]["hash"]


def test_a_recorded_verdict_counts_for_its_content_only(shop):
    shop.sh("git checkout -q checked")
    assert statuses(shop)["code"] == "open"
    shop.write("src/app.py", "limit = 3\n")
    assert statuses(shop)["code"] != "open"


def test_a_signed_approval_counts_until_it_expires(shop):
    shop.sh("git checkout -q approved")
    (file,) = (shop.path / ".agentgate/evidence").iterdir()
    expires = json.loads(file.read_text())["statement"]["predicate"]["expires"]
    is_live = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()) < expires
    assert statuses(shop)["prices"] == ("open" if is_live else "expired")


def test_a_no_that_only_the_record_holds_still_stands(shop):
    gate = gates(shop, "--head", "stopped")["prices"]
    assert gate["status"] == "rejected" and "too dear" in json.dumps(gate)


def test_snapshots_are_listed_and_restored(shop):
    snapshots = shop.agentgate("snapshot", "--list", "--json").json["snapshots"]
    assert len(snapshots) == 5
    ids = {entry["answer"] for entry in shop.record("snapshot")}
    assert len(ids) == 3 and ids < {snapshot["id"] for snapshot in snapshots}
    voided = shop.record("verdict")[-1]["result"]["snapshot"]
    assert "limit = 9" in shop.agentgate("restore", voided, "--diff").out
    for name in (*sorted(ids), voided):
        shop.sh(f"agentgate restore {name}")
    assert shop.read("src/app.py") == "limit = 9\n"
    assert shop.read("prices.txt") == "edited\n"
    assert shop.sh("git show :prices.txt stash:prices.txt doomed:rare.txt").split() == ["staged", "stashed", "rare"]
    assert (shop.path / "new.sh").stat().st_mode & 0o777 == 0o700


def test_items_keep_their_states_and_recordings_and_the_board_goes_on(shop):
    states = [item["state"] for item in shop.agentgate("item", "list", "--json").json["items"]]
    assert states == ["done", "needs-person", "done", "in-review", "todo"]
    assert "Add tax" in shop.sh("agentgate item show 1 --step 1")
    shop.sh("agentgate run 5")
    assert shop.sh("git show agentgate/5:src/item-5.txt") == "added"


def test_requests_still_wait_and_can_be_answered(shop):
    shop.sh("git checkout -q waiting")
    for_call, for_gate = sorted(Inbox(shop.state).waiting(), key=lambda request: request.kind != "permission")
    assert "waiting" in shop.agentgate("request", for_gate.id, "--json").out
    with Terminal(shop, "agentgate", "approve", for_call.id) as terminal:
        terminal.answer()
        assert "terraform apply" in terminal.finish().out
    assert shop.agentgate("request", for_call.id).code == 0


def test_a_permission_that_was_given_for_always_holds(shop):
    (standing,) = shop.agentgate("permissions", "--json").json["always"]
    assert standing["rule"] == "Bash(npm publish*)"
    assert claude_hook_reply(shop, "npm publish --tag next") == ""
    assert '"deny"' in claude_hook_reply(shop, "terraform apply")


def test_the_consent_to_unattended_runs_holds(shop):
    shop.policy(shop.read(".agentgate/policy.yaml") + "mode: unattended\n", commit=False)
    shop.sh("git commit -qam unattended --no-verify; git checkout -qb work; echo 'tea 6' > prices.txt")
    assert statuses(shop)["prices"] == "open"
    shop.sh("agentgate consent --revoke")
    assert statuses(shop)["prices"] != "open"


def test_the_installed_hooks_work_without_a_new_init(shop):
    refused = shop.attempt("git checkout -qb work; echo key > a.pem; git add a.pem; git commit -qm key")
    assert refused.code == 1 and "my own hook" in refused.text and "secrets" in refused.err
    assert '"deny"' in claude_hook_reply(shop, "git reset --hard")
    shop.sh("git reset -q --hard; echo hello > README; git add README; git commit -qm readme")
    shop.sh("git init -q --bare ../remote; git push -q ../remote work")
    refused = shop.attempt("git push -q ../remote waiting:main")
    assert refused.code == 1 and "prices" in refused.err


def test_doctor_says_what_a_new_init_would_update(shop):
    ran = shop.agentgate("doctor")
    (advice,) = [line for line in ran.err.splitlines() if "would update" in line]
    assert ran.code == 0 and ".git/hooks/pre-push" in advice
    shop.sh(advice.partition("Run: ")[2])
    ran = shop.agentgate("doctor")
    assert ran.code == 0 and "would update" not in ran.err
    shop.sh("agentgate uninstall")
    assert shop.read(".git/hooks/pre-commit") == '#!/bin/sh\necho "my own hook"\n'


def test_uninstall_takes_back_what_the_release_installed(shop, home):
    shop.sh("agentgate uninstall")
    assert [path.name for path in (shop.path / ".git/hooks").iterdir()] == ["pre-commit"]
    assert shop.read(".git/hooks/pre-commit") == '#!/bin/sh\necho "my own hook"\n'
    assert not any((shop.path / folder).exists() for folder in (".claude", ".codex", ".cursor", ".gemini", ".github"))
    assert not (home / ".local/state/agentgate/launch").exists()
