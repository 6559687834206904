"""The store keeps content once, within its limits, and whole through kills, full disks and other processes."""

import errno
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from agentgate_hooks.git.blobs import Blob
from agentgate_hooks.store.content import DAY, Limits, Store, Writer

LIMITS = Limits(max_age=30 * DAY, max_size=10_000, min_age=DAY)


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path / "store"))


def blob(data):
    return Blob(len(data), lambda: [data])


def hold(store, name, *contents, days_ago=0, kind="things"):
    with Writer(store, kind, LIMITS) as writer:
        ids = [writer.add(blob(data), "sha1") for data in contents]
        writer.commit(name, time.time() - days_ago * DAY)
    return ids


def stored(store):
    return sorted(Path(store.path(oid)).read_bytes() for oid in content_ids(store))


def content_ids(store):
    return os.listdir(store.path(""))


def names(store, kind="things"):
    return [holder.name for holder in store.holders(kind)]


def test_content_is_stored_once_under_gits_id_and_is_private(store, folder):
    assert (
        hold(store, "a", b"same\n") == hold(store, "b", b"same\n") == [folder.sh("echo same | git hash-object --stdin")]
    )
    assert stored(store) == [b"same\n"]
    assert folder.sh(f"find {store.folder} -perm /077") == ""


def test_content_goes_with_its_last_holder(store):
    hold(store, "old", b"shared", b"secret", days_ago=31)
    hold(store, "new", b"shared")
    store.prune()
    assert (names(store), stored(store)) == (["new"], [b"shared"])


def test_past_the_size_limit_the_oldest_of_that_kind_go_but_no_recent_one(store):
    for days_ago in (2, 3, 4):
        hold(store, f"day{days_ago}", b"%d" % days_ago * 3000, b"shared" * 300, days_ago=days_ago)
    hold(store, "other", b"other", days_ago=5, kind="others")
    store.prune()
    assert names(store) == ["day2", "day3"]
    hold(store, "large", b"x" * 20_000)
    store.prune()
    assert (names(store), names(store, "others")) == (["large"], ["other"])


@pytest.mark.parametrize("text", ['{"vers', '{"version": 2}'])
def test_a_holder_that_cannot_be_read_keeps_all_content(store, text):
    hold(store, "a", b"work")
    Path(store.holder("things", "a").file("holds.json")).write_text(text)
    store.prune()
    assert stored(store) == [b"work"]


def test_pruning_cannot_take_what_a_writer_has_found(store):
    (oid,) = hold(store, "old", b"work", days_ago=31)
    with Writer(store, "things", LIMITS) as writer:
        assert writer.reuse(oid, 4)
        with pytest.raises(TimeoutError):
            store.prune()
        writer.commit("new")
    store.prune()
    assert store.holder("things", "new").blob(oid).read() == b"work"


def test_writers_and_pruning_side_by_side(store):
    held = {}

    def write(writer):
        for turn in range(5):
            hold(store, f"expired{writer}x{turn}", b"%d" % turn, days_ago=31)
            held[f"w{writer}x{turn}"] = hold(store, f"w{writer}x{turn}", b"%d" % turn)[0], b"%d" % turn
            store.prune(wait=30)

    threads = [threading.Thread(target=write, args=[writer]) for writer in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(held) == len(names(store)) == 15
    assert all(store.holder("things", name).blob(oid).read() == data for name, (oid, data) in held.items())


KILLED_AT_EACH_WRITE = """
import itertools, os, signal, sys
from agentgate_hooks.git.blobs import Blob
from agentgate_hooks.store.content import Limits, Store, Writer

for step in itertools.count():
    if not os.fork():
        writes = itertools.count()
        def die(event, _):
            if event in ("open", "os.rename", "os.mkdir", "os.remove") and next(writes) == step:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(die)
        with Writer(Store(sys.argv[1]), "things", Limits(1000, 10**6, 0)) as writer:
            for data in (b"earlier", b"step %d" % step):
                writer.add(Blob(len(data), lambda: [data]), "sha1")
            writer.commit(f"step{step}")
        os._exit(0)
    if os.wait()[1] == 0:
        sys.exit(step < 10)
"""


def test_a_kill_at_any_write_leaves_whole_holders_and_nothing_after_pruning(store):
    hold(store, "first", b"earlier")
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_WRITE, store.folder], check=True)
    store.prune()
    needed = {oid: holder for holder in store.holders("things") for oid in holder.holds["ids"]}
    assert all(holder.blob(oid).oid("sha1") == oid for oid, holder in needed.items())
    assert sorted(needed) == sorted(content_ids(store))
    assert sorted(os.listdir(f"{store.folder}/things")) == sorted(names(store))


def test_a_failed_write_leaves_nothing(store):
    def fill_the_disk():
        yield b"part"
        raise OSError(errno.ENOSPC, "No space left on device")

    hold(store, "first", b"earlier")
    with pytest.raises(OSError, match="No space"), Writer(store, "things", LIMITS) as writer:
        writer.add(blob(b"whole"), "sha1")
        writer.add(Blob(100, fill_the_disk), "sha1")
    assert (os.listdir(f"{store.folder}/things"), stored(store)) == (["first"], [b"earlier"])


def test_everything_is_flushed_before_the_holder_appears(store, monkeypatch):
    flushed, fsync = {}, os.fsync

    def note(descriptor):
        fsync(descriptor)
        flushed[os.fstat(descriptor).st_ino] = names(store)

    monkeypatch.setattr(os, "fsync", note)
    (oid,) = hold(store, "a", b"work")
    holder = store.holder("things", "a")
    for path in (store.path(oid), store.path(""), holder.file("holds.json"), holder.folder):
        assert flushed[os.stat(path).st_ino] == []
    assert flushed[os.stat(f"{store.folder}/things").st_ino] == ["a"]


def test_a_temporary_holder_takes_its_content_with_it(store, folder):
    with Writer(store, "things", LIMITS, temporary=True) as writer:
        ids = [writer.add(blob(b"one"), "sha1"), writer.add(Blob(2, lambda: [b"grown"]), "sha1")]
        holder = writer.commit("a")
    assert [(holder.blob(oid).read(), holder.blob(oid).oid("sha1")) for oid in ids] == [
        (b"one", ids[0]),
        (b"grown", ids[1]),
    ]
    holder.remove()
    assert folder.sh(f"find {store.folder} -type f -size +0") == ""


def test_it_is_light_enough_for_a_hook():
    script = "import sys; before = {*sys.modules}; import agentgate_hooks.store.upkeep; print(*{*sys.modules} - before)"
    checkout = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    loaded = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=checkout, text=True).split()
    assert not {"re", "json", "typing", "contextlib", "hashlib", "subprocess"} & {*loaded}
