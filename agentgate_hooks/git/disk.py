"""Files on disk as git would name them: kind, executable bit and the id of their raw bytes.

Hook calls load this module: keep it light.
"""

from __future__ import annotations

import os
import stat

from agentgate_hooks.git.blobs import Blob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

FILE, EXECUTABLE, LINK = "100644", "100755", "120000"
LARGE_INDEX = 2 * 2**20
"""The size, in bytes, of an index of about 20,000 files."""


class Disk:
    """Reads the files under a root at one moment. Like git, it follows no symbolic link on the way to a file."""

    def __init__(self, root: str) -> None:
        self.root = os.path.join(root, "")
        self._folders = {"": True}

    def is_folder(self, path: str) -> bool:
        if path in self._folders:
            return self._folders[path]
        unknown, folder = [], path
        while folder not in self._folders:
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        for folder in reversed(unknown):  # parents first, so that no depth of folders needs recursion
            status = self._lstat(folder)
            self._folders[folder] = status is not None and stat.S_ISDIR(status.st_mode)
        return self._folders[path]

    def _lstat(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(self.root + path) if self.is_folder(path.rpartition("/")[0]) else None
        except (FileNotFoundError, NotADirectoryError):
            return None

    def status(self, path: str) -> os.stat_result | None:
        """Return the status of a file or link. Folders, pipes and the like count as absent."""
        status = self._lstat(path)
        return status if status and (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)) else None

    def chunks(self, path: str, status: os.stat_result) -> Iterator[bytes]:
        if stat.S_ISLNK(status.st_mode):
            yield os.fsencode(os.readlink(self.root + path))
            return
        # Without these flags, a file swapped for a pipe or a link meanwhile would hang or mislead the reader.
        descriptor = os.open(self.root + path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            while chunk := os.read(descriptor, min(status.st_size + 4096, 2**20)):
                yield chunk
                if len(chunk) == status.st_size < 2**20:  # it was asked for more, so this is the end
                    return
        finally:
            os.close(descriptor)

    def blob(self, path: str, status: os.stat_result) -> Blob:
        """Return a file's raw bytes, or a link's target, to be read later."""
        return Blob(status.st_size, lambda: self.chunks(path, status))

    def oid(self, path: str, status: os.stat_result, object_format: str) -> str:
        """Return the id that the file's raw bytes would have as a blob."""
        return self.blob(path, status).oid(object_format)

    def folder_permissions(self, paths: Iterable[str]) -> dict[str, int]:
        """Return the permissions of the existing folders that lead to these paths."""
        found = {}
        for folder in parents(paths):
            try:
                if self.is_folder(folder):
                    found[folder] = os.stat(self.root + folder).st_mode & 0o777
            except (FileNotFoundError, PermissionError):
                continue
        return found

    def unusual_permissions(self, paths: Iterable[str]) -> dict[str, int]:
        """Return the permissions of those files and folders that a checkout would make with others."""
        found, allowed = {}, ~umask()
        for path in paths:
            try:
                bits = os.lstat(self.root + path).st_mode
            except OSError:
                continue
            usual = (0o777 if bits & stat.S_IXUSR else 0o666) & allowed
            if bits & 0o777 != usual and not stat.S_ISLNK(bits):
                found[path] = bits & 0o777
        return found

    def walk(self, folder: str = "") -> Iterator[str]:
        """Yield every file and link under a folder ("" or a path ending in a slash).

        A nested repository is one path that ends in a slash.
        """
        pending = [folder]
        while pending:
            with os.scandir(self.root + (current := pending.pop())) as entries:
                for entry in entries:
                    path = current + entry.name
                    if not entry.is_dir(follow_symlinks=False):
                        if entry.is_symlink() or entry.is_file():
                            yield path
                    elif os.path.exists(os.path.join(entry.path, ".git")):
                        yield f"{path}/"
                    elif entry.name != ".git":
                        pending.append(f"{path}/")


def parents(paths: Iterable[str]) -> set[str]:
    """Return every folder above these paths. The root is the empty string."""
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def umask() -> int:
    """Return this process's umask, which can only be read by setting it."""
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def mode(status: os.stat_result) -> str:
    if stat.S_ISLNK(status.st_mode):
        return LINK
    return EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE


def stamp(status: os.stat_result) -> str:
    """Return a string that changes with every write to the file, as no program can set a ctime."""
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino} {status.st_mode}"


def stamp_of(path: str) -> str:
    """Return the stamp of a file, or an empty text if there is none."""
    return stamp(os.stat(path)) if os.path.exists(path) else ""


def is_settled(ctime: int, now: int) -> bool:
    """Return whether the clock has moved on since a ctime, so that any write from `now` on gives another stamp."""
    tick = 2 * 10**9 if ctime % 10**9 == 0 else 2 * 10**7  # some file systems count only seconds
    return ctime < now - tick
