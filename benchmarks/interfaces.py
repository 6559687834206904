"""A check and the gates through their other interfaces, and a check on unusual projects."""

import json
import shutil
from pathlib import Path

from benchmarks.check import CHECK, two_fingerprints, work_in_progress
from benchmarks.measure import LARGE, SMALL, Command

POLICY = """
checks: {tests: {run: 'true', verdict: exit-code}, review: {subagent: checker}}
gates: {code: {paths: ['**'], checks: [tests]}}
"""
API = "import agentgate_hooks\nwith agentgate_hooks.checking('.') as step: step.report('pass')"
SUBAGENT = 'echo "$0" | agentgate hook claude SubagentStart; echo "$0" | agentgate hook claude SubagentStop'
UNUSUAL = {
    "5,000 untracked files": "mkdir many; for n in $(seq 5000); do seq $n 5100 > many/$n; done",
    "one edited file of 500 MB": "touch huge; git add huge; git commit -qm huge; truncate -s 500M huge",
    "30 submodules": """
        git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib
        for n in $(seq 30); do git -c protocol.file.allow=always submodule -q add ../lib lib$n; done
        git commit -qm submodules
    """,
}


def run(bench):
    for files in (SMALL, LARGE):
        _checks(bench, files)
        _commits(bench, files)
    for name, script in UNUSUAL.items():
        bench.sh(script, path := bench.repository(SMALL))
        bench.settle(path)
        ours, peer = bench.time(Command(CHECK, path), two_fingerprints(bench, path), runs=3, warm=1)
        bench.ratio(f"check, {name}", ours, peer, "two scratch-index fingerprints")
    shutil.rmtree(bench.folder / "lib")


def _checks(bench, files):
    path = work_in_progress(bench, files)
    (path / ".agentgate").mkdir()
    (path / ".agentgate/policy.yaml").write_text(POLICY)
    event = json.dumps({"cwd": str(path), "agent_type": "checker", "last_assistant_message": "fail"})
    python = str(Path(shutil.which("agentgate")).with_name("python"))
    ways = {
        "the Python API": [python, "-c", API],
        "begin and end": ["sh", "-ec", 'agentgate end "$(agentgate begin)" --exit-code 0'],
        "a subagent's start and stop": ["sh", "-ec", f"rm -rf .git/agentgate/subagents; {SUBAGENT}", event],
    }
    peer, *others = bench.time(*(Command(argv, path) for argv in (CHECK, *ways.values())), runs=7)
    for name, ours in zip(ways, others, strict=True):
        bench.ratio(f"{name}, {files:,} files", ours, peer, "agentgate check")


def _commits(bench, files):
    path = bench.repository(files)
    (path / ".agentgate").mkdir()
    (path / ".agentgate/policy.yaml").write_text(POLICY)
    bench.sh("git add -f .agentgate; git commit -qm policy; agentgate init --harness none; git checkout -qB work", path)
    bench.sh("git ls-files '*.c' | head -20 | while read -r name; do echo >> \"$name\"; done; git add -u", path)
    bench.settle(path)
    ways = {
        "git's pre-commit hook": ["git", "hook", "run", "pre-commit"],
        "agentgate-verify under pre-commit": bench.pre_commit(path, "agentgate git-hook pre-commit").argv,
    }
    peer, *others = bench.time(bench.pre_commit(path), *(Command(argv, path) for argv in ways.values()), runs=7)
    for name, ours in zip(ways, others, strict=True):
        bench.ratio(f"{name}, {files:,} files", ours, peer, "pre-commit run")
