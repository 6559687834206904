"""File content, stored once under its git blob id. Hook calls load this module: keep it light.

Content stays for as long as a *holder* names it. A holder is a folder, `KIND/NAME`, such as a snapshot. Its
`holds.json` has the ids and the limits of its kind, and its other files are its maker's. It appears in one rename,
after all its content, so a kill or a full disk leaves a whole holder or none. Writers share a lock that pruning takes
alone, so content cannot be pruned between being found in the store and being named by a holder.
"""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib, state
from agentgate_hooks.git import blobs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, BinaryIO

DAY = 24 * 3600
CONTENT, LOCK = "content", "lock"
_HOLDS, _BUNDLE, _STAMPS = "holds.json", "bundle", "stamps.json"
_VERSION = 1


class Limits:
    """How long the holders of one kind stay, and how much they may hold together."""

    def __init__(self, max_age: float, max_size: int, min_age: float) -> None:
        self.max_age, self.max_size = max_age, max_size
        self.min_age = min_age
        """Past `max_size` the oldest holders go, but none that is younger than this."""

    def to_json(self) -> list[float]:
        return [self.max_age, self.max_size, self.min_age]


class Store:
    """One project's content and holders. Nothing is made until a Writer starts."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, oid: str) -> str:
        return os.path.join(self.folder, CONTENT, oid)

    def size(self, oid: str) -> int | None:
        """Return the size of stored content, or None if it is not there."""
        try:
            return os.stat(self.path(oid)).st_size
        except (FileNotFoundError, NotADirectoryError):
            return None

    def add(self, blob: blobs.Blob, object_format: str) -> str:
        """Copy content without flushing it, and return its id. Keep the shared lock until a holder names it."""
        return self.add_chunks(blob.chunks(), object_format)

    def add_chunks(self, chunks: Iterable[bytes], object_format: str) -> str:
        """As `add`. The id is that of the copy, so it is right even if the original was being written."""
        # After a kill, pruning removes this file, since no holder names it.
        incoming = self.path(f"incoming-{os.urandom(8).hex()}")
        state.make_folder(os.path.dirname(incoming))
        try:
            with open(os.open(incoming, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb", 2**13) as file:
                file.writelines(chunks)
            copy = blobs.in_file(incoming)
            oid = copy.oid(object_format)
            if self.size(oid) != copy.size:  # one that is there may have been flushed for a snapshot
                os.replace(incoming, self.path(oid))
            return oid
        finally:
            state.remove(incoming)

    def holder(self, kind: str, name: str) -> Holder:
        return Holder(os.path.join(self.folder, kind, name))

    def holders(self, kind: str) -> list[Holder]:
        """Return the holders of a kind, newest first."""
        names = filter(str.isalnum, state.names(os.path.join(self.folder, kind)))
        return sorted((self.holder(kind, name) for name in names), key=Holder.made, reverse=True)

    def stamps(self) -> dict[str, list[str]]:
        """Return the stamp that each file had when it was last stored, and its id, by absolute path."""
        return state.read_json(os.path.join(self.folder, _STAMPS)) or {}

    def save_stamps(self, stamps: dict[str, list[str]]) -> None:
        """Replace the stamps. They are a cache, so it does no harm if two writers lose each other's."""
        state.write(os.path.join(self.folder, _STAMPS), fast_stdlib.dumps(stamps).encode())

    def prune(self, wait: float = 0) -> None:
        """Remove the holders that are past their limits, then the content that none names.

        Raises TimeoutError if a writer is still at work after `wait` seconds.
        """
        if not os.path.isdir(self.folder):
            return
        with state.Lock(os.path.join(self.folder, LOCK), wait):
            state.remove_drafts(self.folder)
            kinds = [name for name in state.names(self.folder) if name not in (CONTENT, LOCK, _STAMPS)]
            staying = [holder for kind in kinds for holder in self._prune_holders(kind)]
            if all(holder.holds for holder in staying):  # a damaged one could need anything
                self._prune_content({oid for holder in staying for oid in holder.holds["ids"]})

    def _prune_holders(self, kind: str) -> list[Holder]:
        """Remove what killed writers left and what is past the limits. Return the holders that stay."""
        for name in state.names(os.path.join(self.folder, kind)):
            if name.startswith("."):
                state.remove(os.path.join(self.folder, kind, name))
        holders = self.holders(kind)
        newest = next((holder.holds for holder in holders if holder.holds), None)
        limits = Limits(*newest["limits"]) if newest else Limits(state.KEEP_SECONDS, 0, state.KEEP_SECONDS)
        staying, total = [], 0
        counted: set[str] = set()
        for holder in holders:
            ids = set(holder.holds.get("ids", ())) - counted
            counted |= ids
            total += holder.own_size() + sum(self.size(oid) or 0 for oid in ids)
            age = time.time() - holder.made()
            if age > limits.max_age or (total > limits.max_size and age > limits.min_age):
                holder.remove()
            else:
                staying.append(holder)
        return staying

    def _prune_content(self, needed: set[str]) -> None:
        unneeded = set(state.names(os.path.join(self.folder, CONTENT))) - needed
        for oid in unneeded:
            state.remove(self.path(oid))
        if unneeded:
            self.save_stamps({path: known for path, known in self.stamps().items() if known[1] in needed})


class Holder:
    """A folder that keeps content in the store."""

    def __init__(self, folder: str) -> None:
        self.folder, self.name = folder, os.path.basename(folder)
        self.store = Store(os.path.dirname(os.path.dirname(folder)))
        self._holds: dict[str, Any] | None = None

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    @property
    def holds(self) -> dict[str, Any]:
        """What its `holds.json` says. Empty if that is damaged, or from a later version."""
        if self._holds is None:
            stored = state.read_json(self.file(_HOLDS)) or {}
            self._holds = stored if stored.get("version") == _VERSION else {}
        return self._holds

    def hold(self, ids: Iterable[str], limits: Limits) -> None:
        """Make or update a holder that changes over time, without flushing it. The caller has the shared lock."""
        self._holds = {"version": _VERSION, "limits": limits.to_json(), "ids": sorted(ids)}
        hidden = os.path.join(os.path.dirname(self.folder), f".{os.urandom(8).hex()}")
        folder = self.folder if self.made() else hidden
        state.write(os.path.join(folder, _HOLDS), fast_stdlib.dumps(self._holds).encode())
        if folder == hidden:
            os.rename(hidden, self.folder)

    def made(self) -> float:
        """Return when it was made, or 0 if it is gone."""
        try:
            return os.stat(self.folder).st_mtime
        except (FileNotFoundError, NotADirectoryError):
            return 0

    def own_size(self) -> int:
        """Return the size of the files in its own folder."""
        return sum(os.lstat(self.file(name)).st_size for name in state.names(self.folder))

    def blob(self, oid: str) -> blobs.Blob | None:
        """Return content that it holds, unverified, or None if that is missing."""
        if span := self.holds.get("bundle", {}).get(oid):
            return blobs.in_file(self.file(_BUNDLE), *span)
        return blobs.in_file(self.path(oid)) if os.path.isfile(self.path(oid)) else None

    def path(self, oid: str) -> str:
        """Return the file with this content, unless that is in the holder's bundle."""
        return self.store.path(oid)

    def remove(self) -> None:
        """Remove it in one step. Content that only it needed goes at the next pruning."""
        hidden = os.path.join(os.path.dirname(self.folder), f".{self.name}")
        try:
            os.rename(self.folder, hidden)
        except FileNotFoundError:
            return
        except OSError:  # a full disk may have no room for the new name
            hidden = self.folder
        state.remove(hidden)


class Writer:
    """Makes one holder. Use it in a `with` block, and call `commit` last: without that, nothing stays.

    A `temporary` holder appends new content to one file of its own, and flushes nothing. That is many times faster for
    thousands of small files, and the content goes with the holder. Other holders cannot share it.
    """

    def __init__(self, store: Store, kind: str, limits: Limits, *, temporary: bool = False) -> None:
        self.store, self._limits, self._temporary = store, limits, temporary
        self.folder = os.path.join(store.folder, kind, f".{os.urandom(8).hex()}")
        """Where the maker's own files go."""
        self._lock = state.Lock(os.path.join(store.folder, LOCK), shared=True)
        self._ids: set[str] = set()
        self._new: set[str] = set()
        self._new_stamps: dict[str, list[str]] = {}
        self._bundle: BinaryIO | None = None
        self._bundle_size = 0
        self._spans: dict[str, tuple[int, int]] = {}

    def __enter__(self) -> Writer:
        self._stamps = self.store.stamps()
        self._lock.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            state.remove(self.folder)
            if self._bundle:
                self._bundle.close()
        finally:
            self._lock.__exit__()

    def reuse(self, oid: str, size: int) -> bool:
        """Hold content that is stored already. Return False if it is not."""
        if oid in self._ids or self.store.size(oid) == size:
            self._ids.add(oid)
            return True
        return False

    def unchanged(self, path: str, stamp: str, size: int, object_format: str) -> str | None:
        """If a file was stored when it had this stamp, hold that content and return its id."""
        known_stamp, oid = self._stamps.get(path, ("", ""))
        if known_stamp == stamp and blobs.format_of(oid) == object_format and self.reuse(oid, size):
            return oid
        return None

    def remember(self, path: str, stamp: str, oid: str) -> None:
        """Note what a file held, for `unchanged`. Any later write must be sure to give it another stamp."""
        self._new_stamps[path] = [stamp, oid]

    def add(self, blob: blobs.Blob, object_format: str) -> str:
        """Copy content, and return its id."""
        if self._temporary:
            return self._add_to_bundle(blob, object_format)
        with self._create("incoming") as file:
            oid = blob.oid(object_format, file)
        os.replace(os.path.join(self.folder, "incoming"), os.path.join(self.folder, oid))
        self._new.add(oid)
        self._ids.add(oid)
        return oid

    def _add_to_bundle(self, blob: blobs.Blob, object_format: str) -> str:
        bundle = self._bundle = self._bundle or self._create(_BUNDLE, blobs.CHUNK)
        offset, oid = self._bundle_size, blob.oid(object_format, bundle)
        self._bundle_size = bundle.tell()
        size = self._bundle_size - offset
        if size != blob.size:  # it was being written, so the id is not that of what was copied
            bundle.flush()
            oid = blobs.in_file(os.path.join(self.folder, _BUNDLE), offset, size).oid(object_format)
        self._spans[oid] = offset, size
        return oid

    def _create(self, name: str, buffer_size: int = -1) -> BinaryIO:
        path = os.path.join(state.make_folder(self.folder), name)
        return open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb", buffer_size)

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        """Write one of the maker's own files."""
        with self._create(name) as file:
            file.writelines(chunks)

    def commit(self, name: str, made: float | None = None) -> Holder:
        """Publish the holder under a name of letters and digits. Unless temporary, it is on disk when this returns."""
        holds = {"version": _VERSION, "limits": self._limits.to_json(), "ids": sorted(self._ids), "bundle": self._spans}
        self.write(_HOLDS, [fast_stdlib.dumps(holds).encode()])
        if self._bundle:
            self._bundle.close()
        if self._new_stamps:
            self.store.save_stamps({**self._stamps, **self._new_stamps})
        if not self._temporary:
            self._publish_content()
        if made is not None:
            os.utime(self.folder, (made, made))
        kind_folder = os.path.dirname(self.folder)
        os.rename(self.folder, os.path.join(kind_folder, name))
        if not self._temporary:
            for folder in (os.path.dirname(self.store.folder), self.store.folder):
                _flush(folder)
            _flush(kind_folder, drive_cache=True)
        return Holder(os.path.join(kind_folder, name))

    def _publish_content(self) -> None:
        """Move new content into the store, flushed first so that even a power cut leaves no id on partial bytes."""
        for name in state.names(self.folder):
            _flush(os.path.join(self.folder, name))
        content = state.make_folder(os.path.join(self.store.folder, CONTENT))
        for oid in self._new:
            os.replace(os.path.join(self.folder, oid), self.store.path(oid))
        _flush(content)
        _flush(self.folder)


def _flush(path: str, *, drive_cache: bool = False) -> None:
    """Write a file or folder to disk. On macOS fsync stops at the drive's cache, and emptying that is slow."""
    import errno
    import fcntl

    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if drive_cache and (full_sync := getattr(fcntl, "F_FULLFSYNC", None)):
            fcntl.fcntl(descriptor, full_sync)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network file systems cannot flush a folder
            raise
    finally:
        os.close(descriptor)
