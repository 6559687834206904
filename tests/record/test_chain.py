import signal
import subprocess
import sys
import time

import pytest

from agentgate_hooks import record
from agentgate_hooks.record import reading

SEGMENT = ".git/agentgate/record/000001.jsonl"
WRITER = """
import sys
from agentgate_hooks import record, state
from agentgate_hooks.git.location import locate
record.SEGMENT_BYTES = 4000
project = state.State(locate("."))
for n in range(int(sys.argv[1])):
    print(record.append(project, "test", asked="x" * 100, answer="yes", by="me", keys=["k"], wait=60)["n"], flush=True)
"""


def add(project, times=1, **details):
    for at in range(times):
        record.append(project, "test", asked=f"question {at}", answer="yes", by="ana", **details)


def writer(repo, times):
    return subprocess.Popen([sys.executable, "-c", WRITER, str(times)], cwd=repo.path, stdout=subprocess.PIPE)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("sed -i '2s/yes/no/'", "line 2: entry 2 was edited"),
        ("sed -i 3d", "line 3: entry 3 is missing"),
        ("sed -i 1,2d", "entries 1 to 2 are missing"),
        ("sed -i 2p", "entry 2 is repeated"),
        ("sed -i '$d'", "entry 5 is missing"),
        ("truncate -s -9", "entry 5 is missing"),
        ("rm", "entries 1 to 5 are missing"),
    ],
)
def test_verifying_finds_damage_even_after_more_entries(repo, damage, fault):
    add(repo.state, 5)
    assert repo.agentgate("log", "--verify").code == 0
    repo.sh(f"{damage} {SEGMENT}")
    for _ in range(2):
        ran = repo.agentgate("log", "--verify")
        assert (ran.code, fault in ran.err) == (1, True)
        add(repo.state)


def test_many_writers_share_one_chain_across_segments(repo):
    writers = [writer(repo, 10) for _ in range(32)]
    numbers = sorted(int(line) for process in writers for line in process.communicate()[0].split())
    assert numbers == list(range(1, 321))
    assert reading.verify(repo.state)[::2] == (320, [])
    assert [entry["n"] for entry in reading.newest_first(repo.state)] == numbers[::-1]
    assert [entry["n"] for entry in reading.lookup(repo.state, "k")] == numbers[::-1]
    assert int(repo.sh("ls .git/agentgate/record/*.jsonl | wc -l")) > 10


def test_killed_writers_lose_nothing_that_was_acknowledged(repo):
    acknowledged = set()
    for turn in range(12):
        process = writer(repo, 10**6)
        acknowledged.add(int(process.stdout.readline()))
        time.sleep(turn / 700)
        process.send_signal(signal.SIGKILL)
        acknowledged.update(map(int, process.stdout.read().split(b"\n")[:-1]))
        process.wait()
    assert reading.verify(repo.state).faults == []
    assert acknowledged <= {entry["n"] for entry in reading.lookup(repo.state, "k") if entry["kind"] == "test"}


@pytest.mark.parametrize("cut", [0, 30], ids=["after its entry", "inside its entry"])
def test_a_writer_that_died_before_noting_the_head(repo, cut):
    add(repo.state, keys=["k"])
    repo.sh("cp .git/agentgate/record/head ../head")
    add(repo.state, keys=["k"])
    repo.sh(f"cp ../head .git/agentgate/record/head; truncate -s -{cut} {SEGMENT}")
    assert reading.verify(repo.state).faults == []
    add(repo.state)
    assert reading.verify(repo.state)[::2] == (2 if cut else 3, [])
    assert [entry["n"] for entry in reading.lookup(repo.state, "k")] == ([1] if cut else [2, 1])


def test_long_entries_and_odd_text_read_back(repo):
    note = "\udce9\n\r\u2028" * 50_000
    add(repo.state, 3, note=note)
    assert [entry["note"] for entry in reading.newest_first(repo.state)] == [note] * 3
