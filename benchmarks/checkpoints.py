"""What checkpoints cost: in time for each call, and on disk.

BENCH_TRAFFIC names a JSON file whose `commands` are an agent's shell calls. They are judged, never run.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks.check import work_in_progress
from benchmarks.guard import event, installed
from benchmarks.measure import LARGE, SMALL, Command, Timing

SAMPLE_CALLS = ["pytest -q", "git diff --stat", "make lint 2>&1 | tail", "npm run build", "grep -rn total .", "go vet"]
MANY_CALLS = """
import os, sys
from agentgate_hooks import policy, state
from agentgate_hooks.git.location import locate
from agentgate_hooks.store import locations
from agentgate_hooks.store.checkpoints import capture, journal

project, settings = state.State(locate(".")), policy.parse(b"checkpoints: {max_size: 20MB}").checkpoints
versions, largest = [os.urandom(10_000) for _ in range(int(sys.argv[1]))], 0
for number in range(10_000):
    capture.take(project, settings, journal.Call("Write", "bench", paths=["a"]), begins=True)
    with open("a", "wb") as file:
        file.write(versions[number % len(versions)])
    if number % 100 == 99:
        tree = os.walk(locations.main(project).folder)
        largest = max(largest, sum(os.path.getsize(f"{top}/{name}") for top, _, names in tree for name in names))
print(largest / 2**20)
"""


def edit(path):
    with open(path / "drafts/new1.txt", "a") as file:
        file.write("one more line\n")


def after_edits(bench, path, *commands, runs=9):
    """Return the median time of each command, with an edit before each run."""
    return bench.time(*commands, runs=runs, before=lambda: edit(path))


def run(bench):
    _traffic(bench)
    _large_tree(bench)
    _extremes(bench)
    for versions, what, most in ((100, "1 MB of distinct content", 5), (10_000, "all different, limit 20 MB", 20)):
        path = _new_repository(bench, f"calls-{versions}")
        size = bench.sh(shlex.join([sys.executable, "-c", MANY_CALLS, str(versions)]), path)
        bench.figure(f"store during 10,000 edits, {what}", float(size), "MB", most)


def _new_repository(bench, name):
    bench.sh(f"git init -q {name}", bench.folder)
    return bench.folder / name


def _traffic(bench):
    named = os.environ.get("BENCH_TRAFFIC")
    lines = json.loads(Path(named).read_text())["commands"] if named else SAMPLE_CALLS * 10
    program = bench.npm_peer("cc-safety-net@2.4.5", "cc-safety-net")
    path = work_in_progress(bench, SMALL)
    hook, python = installed(bench, path), Command([sys.executable, "-c", ""], path)

    def peer(line):
        return Command(
            [program, "hook", "--coding-cli"], path, event(path, line), env={"CC_SAFETY_NET_NO_UPDATE_CHECK": "1"}
        )

    bench.time(Command(hook, path, event(path, "make")), peer("make"), runs=1)
    rounds = []
    for number, line in enumerate(lines):
        if number % 3 == 0:
            edit(path)
        rounds.append(bench.time(Command(hook, path, event(path, line)), peer(line), runs=1, warm=0))
    ours, theirs = (Timing(statistics.mean(one.ms for one in column), 0) for column in zip(*rounds, strict=True))
    bench.ratio(f"mean of {len(lines)} {'real' if named else 'made-up'} calls", ours, theirs, "cc-safety-net", 0.5)
    reading = Command(hook, path, event(path, "git diff --stat"))
    bench.ratio("a call that only reads", *bench.time(reading, python), "python -c ''")
    fields = {"tool_name": "Edit", "tool_input": {"file_path": str(path / "drafts/new1.txt")}}
    editing = Command(hook, path, event(path, "", **fields))
    bench.ratio("an edit tool", *after_edits(bench, path, editing, python), "python -c ''")
    bench.gits("an edit tool", editing, most=0)
    for what, line in (("only reads", "git diff --stat"), ("may write", "make")):
        result = Command(hook, path, event(path, line, hook_event_name="PostToolUse"))
        bench.ratio(f"after a call that {what}", *bench.time(result, python), "python -c ''")


def _large_tree(bench):
    path = work_in_progress(bench, LARGE)
    hook = installed(bench, path)
    reading, writing = (Command(hook, path, event(path, line)) for line in ("ls", "make"))
    if subprocess.run(["git", "fsmonitor--daemon", "status"], cwd=path, capture_output=True).returncode != 1:
        ours, base, status = after_edits(bench, path, writing, reading, Command(["git", "status"], path))
        bench.ratio("checkpoint, 80,000 files, no watcher", Timing(ours.ms - base.ms, 0), status, "git status", 1.2)
    with bench.file_watcher(path) as with_watcher:
        if not with_watcher:
            return
        shadow = {**with_watcher, "GIT_DIR": str(bench.folder / "shadow"), "GIT_WORK_TREE": str(path)}
        bench.sh(f"git clone -q --bare --shared . {shadow['GIT_DIR']}; cp -p .git/index {shadow['GIT_DIR']}", path)
        commit = Command(["sh", "-ec", "git add -A; git commit -qm checkpoint"], path, env=shadow)
        ours, theirs = after_edits(bench, path, writing._replace(env=with_watcher), commit)
        bench.ratio("hook with its checkpoint, 80,000 files, watcher", ours, theirs, "a shadow repository", 0.3)


def _extremes(bench):
    path = _new_repository(bench, "crowded")
    hook = Command(installed(bench, path), path, event(path, "make"))
    bench.sh("truncate -s 5G data.bin; head -c 150000000 /dev/urandom > model.bin", path)
    for number in range(50_000):
        folder = path / "generated" / str(number // 500)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / str(number)).write_text(str(number))
    [first] = bench.time(hook, runs=1, warm=0)
    [later] = bench.time(hook, runs=3, warm=3)
    bench.figure("50,000 untracked files and a 5 GB one, first call", first.ms / 1000, "s", 5)
    bench.figure("the same, a later call", later.ms / 1000, "s", 1)
    bench.figure("the same, memory", max(first.megabytes, later.megabytes), "MB", 100)
