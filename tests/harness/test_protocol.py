import hashlib
import json
import os
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentgate_hooks import fast_stdlib
from agentgate_hooks.record import reading
from tests.harness.conftest import Gemini
from tests.project import CHECKOUT
from tests.tools import unprivileged

LOSING = "git reset --hard"


@pytest.fixture(autouse=True)
def _uncommitted_work(repo):
    repo.sh("echo precious > README")


def event(repo, command, **more):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps({"hook_event_name": "PreToolUse", "cwd": str(repo.path), **call, **more})


def test_each_harness_is_refused_in_its_own_words_and_otherwise_told_nothing(agent):
    assert "README" in agent.shell(LOSING)
    assert (agent.shell("git status && ls"), agent.said) == (None, "")
    assert agent.edit(".agentgate/policy.yaml").startswith("error:")
    assert agent.edit("src/app.py") is None


def test_calls_are_recorded_by_name_and_digest(repo, claude):
    claude.shell("curl -H 'token: hunter2' localhost")
    claude.shell(f"TOKEN=hunter2 {LOSING}")
    assert [(entry["asked"], entry["answer"]) for entry in repo.record()] == [("Bash", "allowed"), ("Bash", "refused")]
    assert repo.attempt("grep -r hunter2 .git/agentgate").code == 1
    repo.policy("record: {arguments: true}", commit=False)
    claude.shell("ls")
    assert repo.record()[-1]["arguments"]["command"] == "ls"


def test_geminis_folder_argument_is_followed(repo, gemini):
    assert gemini.call("run_shell_command", {"command": "git checkout .", "dir_path": "src"}) is None
    assert gemini.call("run_shell_command", {"command": "git checkout .", "dir_path": "."})


@pytest.mark.parametrize(
    ("stdin", "refused"),
    [
        ("", False),
        ("\udcff\0junk", False),
        ("[1]", False),
        ("[" * 200_000, False),
        ('{"hook_event_name": "PreToolUse", "tool_name": 3, "tool_input": null, "cwd": []}', False),
        ('{"hook_event_name": "Unheard", "prompt": "git reset --hard"}', False),
        ('{"tool_input": {"command": "ls"', False),
        ('{"tool_input": {"command": "ls\\ngit reset --hard"', True),
        ('\ufeff{"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}}\r\n', True),
        ('{"toolName": "bash", "toolArgs": "{\\"command\\": \\"git reset --hard\\"}"}', True),
        ('{"tool_name": "shell", "tool_input": {"command": ["bash", "-lc", "git reset --hard"]}}', True),
        ('{"tool_name": "Bash", "tool_input": {"script": "git reset --hard"}}', True),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_odd_input_gets_an_answer_in_the_protocol(repo, stdin, refused):
    ran = repo.agentgate("hook", "claude", stdin=stdin)
    assert (ran.code, '"deny"' in ran.out, bool(ran.out)) == (0, refused, refused)


@pytest.mark.parametrize(
    "filler", ["echo " + "x" * 2**20, "echo " + "$(" * 1000 + "ls" + ")" * 1000], ids=["1 MB", "nested"]
)
def test_huge_commands(claude, filler):
    assert claude.shell(filler) is None
    assert claude.shell(f"{filler}; {LOSING}")


def test_a_broken_policy_leaves_the_guard_and_the_last_rules_standing(repo, claude):
    repo.policy("permissions: {deny: ['Bash(npm publish*)']}", commit=False)
    claude.shell("ls")
    repo.policy("permissions: {dney: [", commit=False)
    assert claude.shell("ls") is None
    assert "line 1" in claude.said or "line 2" in claude.said
    assert claude.shell(LOSING) and claude.shell("npm publish")


@pytest.mark.waits
def test_a_hung_git(repo, home, claude, monkeypatch):
    (home / "git").write_text("#!/bin/sh\nexec sleep 60\n")
    (home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    began = time.monotonic()
    assert claude.shell("ls") is None
    assert claude.shell(LOSING)
    assert time.monotonic() - began < 30  # the harness's own time-out would let it run


@pytest.mark.parametrize(("command", "refused"), [(LOSING, True), ("ls", False)])
def test_input_that_is_never_closed(repo, command, refused):
    with subprocess.Popen(["agentgate", "hook", "claude"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        os.write(hook.stdin.fileno(), event(repo, command).encode())
        assert (hook.wait(30), b'"deny"' in hook.stdout.read()) == (0, refused)


def late_hook(repo, stdin, setup):
    """Run the hook with all its time used up, as after a suspension."""
    script = f"""if True:
        import time
        from agentgate_hooks import harness, policy
        from agentgate_hooks.harness import context, dispatch
        context.TIMEOUT_SECONDS = context.GUARD_SECONDS = 0
        stall = lambda *_: time.sleep(60)
        {setup}
        harness.serve(["claude"])
    """
    return repo.run(sys.executable, "-c", script, stdin=stdin).out


@pytest.mark.parametrize("setup", ["pass", "policy.load = stall", "harness._Exchange.answer = stall"])
@pytest.mark.parametrize("command", ["npm publish", "git commit --no-verify -am x"])
def test_a_late_hook_refuses_what_it_has_not_judged(repo, command, setup):
    repo.policy("{permissions: {deny: ['Bash(npm publish*)']}, gates: {no: {paths: [README], deny: true}}}")
    assert '"deny"' in late_hook(repo, event(repo, command), setup)


def test_a_late_hook_does_not_block_the_end_of_a_turn(repo):
    assert '"deny"' not in late_hook(repo, '{"hook_event_name": "Stop"}', "dispatch.handle = stall")


def test_a_fault_refuses_only_what_a_rule_could_apply_to(repo, claude, monkeypatch):
    repo.policy("permissions: {deny: ['Bash(npm publish*)']}")
    repo.write(".git/agentgate/subagents/x/about.json/unreadable", "")
    monkeypatch.delenv("AGENTGATE_DEBUG", raising=False)
    assert "could not judge" in Gemini(repo).shell("npm publish")
    assert claude.shell("ls") is None


def test_outside_any_repository(repo, claude, home):
    assert claude.shell("ls", cwd=str(home)) is None
    assert claude.shell("ls", cwd=str(home / "gone")) is None
    assert claude.shell(f"cd {repo.path} && {LOSING}", cwd=str(home))


def test_without_a_record_the_guard_still_judges_and_says_so(repo):
    repo.sh("mkdir -m 500 .git/agentgate")
    harmless, losing = (
        repo.run(*unprivileged(), "agentgate", "hook", "claude", stdin=event(repo, text)) for text in ("ls", LOSING)
    )
    assert (harmless.code, harmless.out, "could not record" in harmless.err) == (0, "", True)
    assert '"deny"' in losing.out and "could not record" in losing.out


def test_32_hooks_at_once_share_one_record(repo):
    hooks = [subprocess.Popen(["agentgate", "hook", "claude"], stdin=subprocess.PIPE) for _ in range(32)]
    for hook in hooks:
        hook.stdin.write(event(repo, "ls").encode())
        hook.stdin.close()
    assert [hook.wait() for hook in hooks] == [0] * 32
    assert reading.verify(repo.state)[::2] == (32, [])


@pytest.mark.parametrize("command", ["pytest -q", "git status && git diff"])
def test_an_ordinary_call_loads_nothing_heavy(repo, claude, command):
    repo.policy("permissions: {deny: ['Read(.env)', 'Bash(npm publish*)']}", commit=False)
    claude.shell("ls")
    start = f"import sys; sys.path.append({str(CHECKOUT)!r}); import agentgate_hooks.cli as c; c.main()"
    ran = repo.run(
        sys.executable, "-I", "-S", "-X", "importtime", "-c", start, "hook", "claude", stdin=event(repo, command)
    )
    loaded = {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}
    assert "agentgate_hooks.record" in loaded
    assert loaded & {"json", "re", "hashlib", "typing", "subprocess", "yaml", "click", "tree_sitter"} == set()


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(values)
def test_fast_json_is_the_standard_librarys(value):
    assert fast_stdlib.dumps(value, sort_keys=True) == json.dumps(value, sort_keys=True, separators=(",", ":"))
    assert fast_stdlib.loads(f" {json.dumps(value, indent=1)}\n") == value


@pytest.mark.parametrize("name", ["sha1", "sha256"])
def test_fast_hashes_are_the_standard_librarys(repo, name):
    script = f"from agentgate_hooks import fast_stdlib; print(fast_stdlib.hasher({name!r}, b'abc', 3).hexdigest())"
    assert repo.run(sys.executable, "-c", script).out.strip() == hashlib.new(name, b"abc").hexdigest()
