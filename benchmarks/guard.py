"""The hook, started by the command that `agentgate init` installs, beside cc-safety-net; and the shield."""

import json
import shlex
import shutil
import sys

from benchmarks.check import work_in_progress
from benchmarks.measure import LARGE, SMALL, Command

REFUSED = "git reset --hard"
ORDINARY = {"ordinary command": "pytest -q", "harmless git command": "git status && git diff --stat"}
RULES = [f"Bash(tool{n} publish*)" for n in range(120)] + [f"Read(private{n}/**/*.key)" for n in range(80)]


def event(path, line, **changes):
    fields = {"session_id": "bench", "hook_event_name": "PreToolUse", "cwd": str(path), "tool_name": "Bash"}
    return json.dumps({**fields, "tool_input": {"command": line}, **changes}).encode()


def installed(bench, path):
    """Run `agentgate init`, and return the hook's command."""
    bench.sh("agentgate init --harness claude", path)
    settings = json.loads((path / ".claude/settings.json").read_text())
    return shlex.split(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"])


def installed_hook(bench, path):
    """A function from a line to the hook's process. It checks the answer first, as both answers exit with 0."""
    argv = installed(bench, path)

    def hook(line):
        reply = bench.sh(f"echo {shlex.quote(event(path, line).decode())} | {shlex.join(argv)} 2>&1", path)
        if ("would destroy" in reply) != (line == REFUSED) or (reply and line != REFUSED):
            sys.exit(f"The hook's answer to `{line}` is wrong: {reply}")
        return Command(argv, path, event(path, line))

    return hook


def run(bench):
    program = bench.npm_peer("cc-safety-net@2.4.5", "cc-safety-net")
    path = work_in_progress(bench, SMALL)
    hook = installed_hook(bench, path)

    def compare(what, line, most):
        peer = Command(
            [program, "hook", "--coding-cli"], path, event(path, line), env={"CC_SAFETY_NET_NO_UPDATE_CHECK": "1"}
        )
        ours, theirs, python = bench.time(hook(line), peer, Command([sys.executable, "-c", ""], path), runs=30)
        bench.ratio(what, ours, theirs, "cc-safety-net", most)
        bench.ratio(what, ours, python, "python -c ''")

    for what, line in ORDINARY.items():
        compare(what, line, 0.5)
    compare("refusal", REFUSED, 1)
    _shield(bench, path)
    rules = {"version": 1, "permissions": {"ask": RULES[::2], "deny": RULES[1::2]}}
    (path / ".agentgate/policy.yaml").write_text(json.dumps(rules))
    for what, line in {**ORDINARY, "quoted command": "grep -rn 'a b' drafts | head -3"}.items():
        compare(f"{what}, 200 rules", line, 0.5)

    small = hook(REFUSED)
    path = work_in_progress(bench, LARGE)
    ours, base, status = bench.time(installed_hook(bench, path)(REFUSED), small, Command(["git", "status"], path))
    bench.figure("refusal, 80,000 files", ours.ms, "ms")
    bench.figure(
        "refusal, added from 5,000 to 80,000 files",
        (ours.ms - base.ms) / status.ms,
        f"x git status ({status.ms:.0f} ms)",
        1,
    )


def _shield(bench, path):
    shield = bench.sh("agentgate shield -- sh -c 'command -v git'", path)
    ours, plain = bench.time(
        *(Command([git, "rev-parse", "HEAD"], path) for git in (shield, shutil.which("git"))), runs=100
    )
    bench.figure("shield, added to a harmless git command", ours.ms - plain.ms, "ms", most=3)
