"""Checkpoints through the real hook, in each harness's form. tests/store/checkpoints has the rest."""

import json
import sys


def test_every_harness_takes_checkpoints(repo, agent):
    repo.sh("echo 1 > notes; echo 2 > plans")
    assert agent.shell("rm notes") is None
    repo.sh("rm notes")
    agent.send("Stop")
    assert "To bring it back: agentgate undo" in agent.said
    assert repo.agentgate("undo").code == 0
    assert repo.read("notes") == "1\n"


def test_a_checkpoint_loads_no_heavy_module_and_a_reading_call_takes_none(repo, claude):
    def imported(line, name="PreToolUse"):
        payload = claude.payload(name, {"cwd": str(repo.path), "tool_name": "Bash"})[0]
        event = json.dumps({**payload, "tool_input": {"command": line}})
        program = "from agentgate_hooks.cli import main; main()"
        ran = repo.run(sys.executable, "-X", "importtime", "-c", program, "hook", "claude", stdin=event)
        return {row.rpartition("|")[2].strip() for row in ran.err.partition("| site\n")[2].split("\n")}

    imported("make")
    imported("make")  # by now the refs have been read, and their files have settled
    repo.write("new", "1")
    for name in ("PreToolUse", "PostToolUse"):
        modules = imported("make", name)
        assert "agentgate_hooks.store.checkpoints.capture" in modules
        assert not modules & {"re", "json", "typing", "subprocess", "collections", "hashlib"}
    assert "agentgate_hooks.store.checkpoints" not in imported("git status | head")


def test_a_notice_waits_for_a_reply_that_can_carry_it(repo, gemini):
    repo.write("notes", "1")
    gemini.shell("rm notes")
    repo.sh("rm notes")
    assert gemini.shell("make") is None
    assert "did not make: notes" in gemini.send("Stop")["systemMessage"]
