"""A record of a million entries beside one of ten: appending, reading the latest, verifying and reporting."""

import sys

from benchmarks.measure import Command

FEW, MANY, APPENDS = 10, 1_000_000, 2000
APPEND = """
import sys
from agentgate_hooks import record, state
from agentgate_hooks.git.location import locate

project = state.State(locate("."))
for number in range(int(sys.argv[1])):
    details = {"agent": "Claude Code", "harness": "claude", "digest": f"{number:064x}"}
    record.append(project, "tool", asked="Bash", answer="allowed", by=record.THE_POLICY, **details)
"""


def appending(path, entries):
    return Command([sys.executable, "-c", APPEND, str(entries)], path)


def filled(bench, entries):
    path = bench.folder / f"record-{entries}"
    bench.sh(f"git init -q {path.name}", bench.folder)
    bench.time(appending(path, entries), runs=1, warm=0)
    return path


def run(bench):
    few, many = filled(bench, FEW), filled(bench, MANY)
    ours, peer = bench.time(Command(["agentgate", "log"], many), Command(["agentgate", "log"], few))
    bench.ratio("log, 1,000,000 entries", ours, peer, "ten entries", most=1.2)
    for options in ("--verify", "--format html", "--format csv"):
        (took,) = bench.time(Command(["agentgate", "log", *options.split()], many), runs=1, warm=0)
        bench.figure(f"log {options}, 1,000,000 entries", took.ms / 1000, "s")
        bench.figure(f"log {options}, peak memory", took.megabytes, "MB", most=100)
    # One append a process, as a hook makes it; then many, so that starting Python cannot hide their cost.
    for entries, what in ((1, "one append"), (APPENDS, f"{APPENDS:,} appends")):
        ours, peer = bench.time(appending(many, entries), appending(few, entries), runs=9, warm=1)
        bench.ratio(f"{what} after 1,000,000 entries", ours, peer, "after a few", most=1.2)
