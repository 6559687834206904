"""Size, age and failures: the call gets its answer, earlier checkpoints stay whole, and a gap is said once."""

import errno
import itertools
import os
import shlex
import sys
import time
from types import SimpleNamespace

import pytest

from agentgate_hooks.git import fsmonitor_ipc
from agentgate_hooks.store import locations
from agentgate_hooks.store.checkpoints import scan, work
from agentgate_hooks.store.content import Store


def stored_bytes(repo):
    folder = locations.main(repo.state).folder
    return sum(os.path.getsize(f"{parent}/{name}") for parent, _, names in os.walk(folder) for name in names)


def test_a_5_gb_file_is_named_once_and_its_removal_refused(repo, agent):
    repo.sh("truncate -s 5G data.bin; echo 1 > notes; mkdir build; truncate -s 5G build/app")
    agent.prompt()
    assert not agent.shell("rm -r notes build")
    assert "too large" in agent.shell("rm data.bin").headline
    assert "too large" in repo.agentgate("guard", "rm *.bin").err
    assert [line.rpartition(": ")[2] for line in agent.told if "Too large" in line] == ["data.bin"]


def test_a_file_too_large_to_keep_is_not_overwritten(repo, agent):
    repo.sh("truncate -s 5G data.bin")
    agent.prompt()
    for line in (": > data.bin", "mv README data.bin", "dd if=README of=data.bin", "find . -name '*.bin' -delete"):
        assert "too large" in agent.shell(line).headline
    assert agent.call("Write", {"file_path": str(repo.path / "data.bin"), "content": ""}, None)
    for line in ("echo 1 >> data.bin", "echo 1 | tee -a data.bin", "truncate -s 5G own.bin", ": > own.bin"):
        assert not agent.shell(line)


@pytest.mark.parametrize("line", ["rm -r data", "cp README data/big"])
def test_the_advised_snapshot_lets_the_line_pass(repo, agent, line):
    repo.policy("checkpoints: {max_size: 1MB}")
    repo.write("data/big", os.urandom(2**20))
    step = agent.shell(line).next_step
    assert repo.run(*shlex.split(step.partition("first: ")[2])).code == 0
    assert not agent.shell(line)


def test_a_crowded_folder_gives_way_to_other_work(repo, agent, monkeypatch):
    monkeypatch.setattr(work, "MAX_FILES", 10)
    repo.sh("mkdir src/gen; for n in $(seq 30); do echo $n > src/gen/$n; done; echo 1 > src/new.py")
    assert agent.shell("rm -r src/gen")
    assert not agent.shell("rm src/new.py")
    agent.undo()
    assert repo.sh("cat src/new.py; ls src/gen | wc -l").split() == ["1", "30"]


def test_the_store_grows_with_distinct_content_and_stays_under_its_limit(repo, agent):
    repo.policy("checkpoints: {max_size: 1MB}")
    versions = [os.urandom(50_000).hex() for _ in range(30)]
    for text in versions[:2] * 20:
        agent.write("a", text)
    assert stored_bytes(repo) < 250_000
    for text in versions:
        agent.write("a", text)
        assert stored_bytes(repo) < 2**20
    agent.undo()
    assert repo.read("a") == versions[-2]


def test_an_idle_projects_checkpoints_expire(repo, agent, monkeypatch):
    repo.write("notes", os.urandom(50_000))
    agent.shell("rm notes")
    store, later = Store(locations.main(repo.state).folder), time.time() + 8 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    store.prune()
    assert stored_bytes(repo) < 100


def test_a_full_disk_is_said_once_and_stops_no_call(repo, agent, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    repo.write("notes", "1")
    agent.shell("rm notes")
    repo.write("other", "2")
    with monkeypatch.context() as patch:
        patch.setattr(Store, "add_chunks", no_space)
        assert not agent.shell("make")
        assert not agent.shell("make")
        assert agent.undo("notes").code == 0
    assert sum("No space left" in line for line in agent.told) == 1
    assert repo.read("notes") == "1"


def test_a_kill_at_any_write_leaves_earlier_checkpoints_whole(repo, session_in):
    agent = session_in(repo, results=False)
    for survived in itertools.count():
        repo.write("notes", f"version {survived}")
        agent.prompt()
        agent.shell(f"rm notes; echo {survived} > other")
        if (child := os.fork()) == 0:
            _die_at_write(survived)
            agent.prompt()
            os._exit(0)
        killed = os.waitpid(child, 0)[1]
        assert agent.undo("notes").code == 0
        assert repo.read("notes") == f"version {survived}"
        if not killed:
            break
    assert survived > 8


def _die_at_write(number):
    remaining = itertools.count(number, -1)

    def audit(event, arguments):
        writes = event == "os.rename" or (event == "open" and arguments[2] & os.O_WRONLY)
        if writes and "store-1" in str(arguments[0]) and not next(remaining):
            os.kill(os.getpid(), 9)

    sys.addaudithook(audit)


def test_a_folder_past_the_longest_path_is_not_taken_for_no_work(repo, agent, monkeypatch):
    make = "import os\nfor _ in range(30): os.mkdir('d' * 200); os.chdir('d' * 200)\nopen('f', 'w').write('1')"
    repo.run(sys.executable, "-c", make)
    try:
        agent.prompt()
        assert "unreadable" in agent.told[0]
        assert agent.send("PreToolUse", tool_name="Bash", tool_input={"command": "rm -rf ddd*"}).refusal
        monkeypatch.delenv("AGENTGATE_DEBUG")
        assert repo.agentgate("guard", "git clean -fd").code == 1
        assert repo.agentgate("snapshot").code == 3
    finally:
        repo.sh("rm -rf ddd*")


def test_with_gits_watcher_only_changed_paths_are_scanned(repo, agent, monkeypatch, file_watcher):
    project = repo.state
    repo.sh("echo .env >> .gitignore; git commit -qam ignore; mkdir a; echo 1 > a/old")
    time.sleep(0.03)  # until the stamps of git's files can be trusted
    agent.prompt()
    agent.shell("echo key > src/.env; mv a b; echo 2 > README")
    agent.shell("rm -r src/.env b")
    assert agent.listed() == [
        ("Bash", ["removed b/old", "removed src/.env"]),
        ("Bash", ["removed a/old", "changed README", "added b/old", "added src/.env"]),
    ]
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "/nowhere")
        assert scan.Scan(project).status().tracked == ["README"]


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="only Linux has a short name for a folder")
def test_the_watcher_is_reached_by_a_path_too_long_for_a_socket(repo, tmp_path, file_watcher):
    (link := tmp_path / ("long" * 30)).symlink_to(repo.path / ".git")
    token, _ = fsmonitor_ipc.changed_since(SimpleNamespace(git_dir=str(link)), "")
    assert token
