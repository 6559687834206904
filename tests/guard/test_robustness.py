"""Whatever goes wrong, the answer is prompt, no work-losing command passes, and `ls` does."""

import json
import os
import random
import sys
import time

import pytest

from agentgate_hooks import guard
from agentgate_hooks.guard import prefilter
from agentgate_hooks.policy import Policy
from tests import tools


def hook(project, command, **options):
    event = {"hook_event_name": "PreToolUse", "cwd": str(project.path), "tool_name": "Bash"}
    began = time.monotonic()
    ran = project.agentgate(
        "hook", "claude", stdin=json.dumps({**event, "tool_input": {"command": command}}), **options
    )
    assert time.monotonic() - began < 9
    return ran.code == 2 or '"deny"' in ran.out


HUGE = {
    "one word": "echo " + "x" * 2**20 + "; %s",
    "many words": "echo " + "git x " * 180_000 + "; %s",
    "many commands": "true; " * 180_000 + "%s",
    "a long chain": "true && " * 4000 + "%s",
    "a document": "cat > ../doc <<'E'\n" + "it's about `git reset --hard`\n" * 36_000 + "E\n%s",
    "nesting": "echo " + "$(" * 1000 + "%s" + ")" * 1000,
    "brackets": "%s\n" + "(" * 100_000,
    "quotes": "%s\n" + "\"'`" * 300_000,
    "braces": "echo " + "{a,b}" * 5000 + "; %s",
}


@pytest.mark.parametrize("form", HUGE)
def test_huge_commands(edited, form):
    assert hook(edited, HUGE[form] % "git reset --hard")
    assert not hook(edited, HUGE[form].replace("git x", "x") % "ls .git")


@pytest.mark.parametrize(
    "start", ["{1\U0010ffff", "{\U000e0041", "{1..\U0010ffff}", "${x:-\udc96}", "{\ud800"], ids=ascii
)
def test_no_character_crashes_the_parser(edited, start):
    assert hook(edited, f"echo {start}; git reset --hard")


def test_names_beyond_ascii_reach_the_loss_test_whole(edited):
    for name in ("\u2705 \u00e0\u00e9", "\u4e2d\U0001f600", f"caf{tools.ODD_E}"):
        edited.write(name, name.encode(errors="replace") + b"precious")
        assert hook(edited, f"git clean -f -- '{name}'") and not hook(edited, f"git clean -f -- '{name}x'")


@pytest.mark.waits
def test_a_hung_git(edited, home, monkeypatch):
    (home / "git").write_text("#!/bin/sh\nexec sleep 30\n")
    (home / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")

    def refused(line):
        began = time.monotonic()
        decision = guard.judge(guard.ToolCall("Bash", str(edited.path), line), Policy(), began + 0.3)
        assert time.monotonic() - began < 3
        return decision.refusal is not None

    assert all(map(refused, ["git reset --hard", "git some-alias", "git push -f"]))
    assert not any(map(refused, ["ls", "git status", "git commit -m x"]))


def test_a_push_that_cannot_be_worked_out_still_meets_the_gates(repo):
    decision = guard.judge(
        guard.ToolCall("Bash", str(repo.path), "ls; " * 6000 + "git push --no-verify"), Policy(), 1e99
    )
    assert [(it.stage, it.exact, it.skips_hooks) for it in decision.pending] == [("push", False, True)]


def test_a_line_that_cannot_be_read_does_not_approve(repo):
    assert hook(repo, "ls; " * 6000 + "agentgate approve")


def test_a_broken_policy(edited):
    edited.policy("guard: [", commit=False)
    assert hook(edited, "git reset --hard")
    assert not hook(edited, "ls")


def test_a_broken_repository(edited):
    edited.write(".git/index", "junk")
    assert hook(edited, "git reset --hard")
    assert not hook(edited, "git status")


def test_outside_any_repository(folder):
    folder.sh("git init -q inner; echo work > inner/file")
    assert not hook(folder, "ls; git reset --hard")
    assert hook(folder, "git -C inner clean -f")
    assert hook(folder, "for d in $(ls); do git -C $d clean -f; done")


def test_junk_never_breaks_the_guard(edited):
    pieces = [*"()[]{}<>|&;$`'\"\\#=~*!\n\0\udcff\ud800", "$(", "<<", "<<E\n", "\nE\n", "((", "${", " ", " ", "-", "--"]
    pieces += ["if ", "then ", "fi", "for a in ", "do ", "case ", "cd ", "sh -c ", "xargs ", "env ", "export ", "f() "]
    pieces += [f"git {name} " for name in ("", "stash", "push", "branch -D", "checkout", "-C", "commit", "reflog")]
    for seed in range(400):
        chance = random.Random(seed)
        line = "git reset --hard\n" + "".join(chance.choices(pieces, k=chance.randrange(12)))
        assert guard.judge(guard.ToolCall("Bash", str(edited.path), line), Policy(), time.monotonic() + 60).refusal, (
            line
        )


def test_the_last_resort():
    losing = [
        "git reset --hard",
        '{"command":"ls\\ngit clean -fd',
        "x=$(git -C a stash drop)",
        "git nuke",
        "git push -f",
    ]
    others = [
        "ls",
        "git status && git diff",
        "git commit -m 'reset the digit'",
        "git push",
        "\0\xff junk",
        "cat .git/x",
    ]
    assert list(filter(prefilter.could_lose_work, losing + others)) == losing


@pytest.mark.parametrize("rules", ["None", "Permissions(ask=['Bash(npm publish*)'], deny=['Read(.env)'])"])
def test_ordinary_commands_load_nothing_heavy(repo, rules):
    program = f"""if True:
        import sys; sys.path += {sys.path!r}
        from agentgate_hooks import guard
        from agentgate_hooks.policy.model import Permissions, Policy
        for line in ("ls", "pytest -q 2>&1 | tail -5", "git status && git diff", "git -C src log --oneline"):
            call = guard.ToolCall("Bash", "/my-agentgate/src", line)
            assert not guard.judge(call, Policy(permissions={rules}), 1e99).advice
        guard.judge(guard.ToolCall("Edit", ".", None, ["README"], True), Policy(permissions={rules}), 1e99)
        print(*sys.modules)
    """
    loaded = set(repo.run(sys.executable, "-S", "-c", program).out.split())
    assert "agentgate_hooks.guard" in loaded
    assert not loaded & {"re", "typing", "subprocess", "pathlib", "click", "yaml", "tree_sitter._binding"}
