"""Where uncommitted state lives, and how it is written. Every hook call loads this module: keep it light."""

from __future__ import annotations

import errno
import os
import stat
import time

from agentgate_hooks import fast_stdlib
from agentgate_hooks.messages import UNCHECKED, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Protocol

    class Located(Protocol):
        @property
        def root(self) -> str: ...
        @property
        def git_dir(self) -> str | None: ...
        @property
        def common_dir(self) -> str | None: ...


KEEP_SECONDS = 30 * 24 * 3600
_MAX_JSON_BYTES = 256 * 2**20
_DRAFT = ".agentgate-draft-"
OUTSIDE_SANDBOX = "This needs to write where the sandbox does not allow it. Run it outside the sandbox."
OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class State:
    """The state folder of one project, as seen from one of its worktrees. Nothing is made until it is needed."""

    def __init__(self, project: Located) -> None:
        self.root, self.has_git = project.root, bool(project.git_dir)
        moved = os.environ.get("AGENTGATE_STATE_DIR")
        if moved:
            self.folder = os.path.abspath(moved)
        elif project.common_dir:
            self.folder = os.path.join(project.common_dir, "agentgate")
        else:
            self.folder = os.path.join(user_folder(), "folders", short_name(project.root))
        linked = project.git_dir != project.common_dir
        self.worktree = short_name(project.root) if linked or moved else "main"
        self._project = project
        self._writable: State | None = None

    def shared(self, *names: str) -> str:
        """Return a path that all worktrees of the project share."""
        return os.path.join(self.folder, *names)

    def local(self, *names: str) -> str:
        """Return a path that belongs to this worktree alone."""
        return os.path.join(self.folder, "worktrees", self.worktree, *names)

    def hide_from_git(self) -> None:
        """Keep `git clean` and `git add` away from a state folder that was moved into the working tree."""
        if not os.environ.get("AGENTGATE_STATE_DIR") or os.path.lexists(self.shared(".gitignore")):
            return
        folder = os.path.realpath(self.folder)
        if folder.startswith(f"{self.root}/") and os.path.basename(folder) != ".agentgate":  # that holds the policy
            write(self.shared(".gitignore"), b"*\n")

    def writable(self) -> State:
        """Return where to put scratch files and caches: this state, or its outbox if the folder takes no writes."""
        if self._writable is None:
            self._writable = self.outbox() if write_error(self.folder) else self
        return self._writable

    def of_checkout(self, checkout: Located) -> State:
        """Return the same project's state as seen from a scratch checkout, which is no worktree of it."""
        other = State(checkout)
        other.folder, other.worktree = self.folder, short_name(checkout.root)
        return other

    def is_sandboxed(self) -> bool:
        """Return whether a sandbox keeps this process from writing the state folder."""
        return is_sandboxed(self.folder)

    def outbox(self) -> State:
        """Return this project's private folder under the temporary folder, which a sandboxed process can write."""
        paths = self.outbox_paths()
        for path in paths:
            if _make_private(os.path.dirname(path)) and not write_error(path):
                outbox = State(self._project)
                outbox.folder, outbox.worktree, outbox._writable = path, self.worktree, outbox
                return outbox
        step = "Free some space, or set TMPDIR to a writable folder outside the project before the agent starts."
        raise Problem("agentgate has no folder that it can write.", [self.folder, *paths], step, UNCHECKED)

    def outbox_paths(self) -> list[str]:
        """Return the places where the outbox may be. /tmp is first, as every process agrees on it."""
        name = short_name(os.path.realpath(self.folder))
        parents = dict.fromkeys(map(os.path.realpath, ("/tmp", os.environ.get("TMPDIR") or "/tmp")))
        outside = [parent for parent in parents if not f"{parent}/".startswith(f"{self.root}/")]  # of `git clean`
        return [os.path.join(parent, f"agentgate-user-{os.geteuid()}", name) for parent in outside]


def write_error(folder: str) -> OSError | None:
    """Return why a folder takes no writes, or None if it does. The folder is made if it is missing."""
    try:
        # Only trying tells: access() does not know of every kind of sandbox.
        write(probe := os.path.join(folder, "probe"), b"\n")
        remove(probe)
    except OSError as error:
        return error
    return None


def is_sandboxed(folder: str) -> bool:
    """Return whether a sandbox forbids writing a folder, as opposed to a full disk or the folder's own mode."""
    error = write_error(folder)
    if error is None:
        return False
    if error.errno == errno.EACCES:  # Landlock's answer, and also that of ordinary permissions
        return os.access(os.path.dirname(error.filename), os.W_OK | os.X_OK)
    return error.errno in (errno.EROFS, errno.EPERM)  # a read-only mount; macOS's sandbox


def is_private(status: os.stat_result) -> bool:
    """Return whether this is a real folder of this user's, closed to everyone else."""
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid() and status.st_mode & 0o777 == 0o700


def _make_private(folder: str) -> bool:
    """Make a folder where other users can write too. Return False if one of them was there first."""
    try:
        if not os.path.lexists(folder):
            os.makedirs(folder, 0o700, exist_ok=True)
        return is_private(os.lstat(folder))
    except OSError:
        return False


def user_folder() -> str:
    """Return the folder for this user's state that belongs to no single repository."""
    return os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "agentgate")


def user_name() -> str:
    """Return the login name, for recording a decision that has no signature."""
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "a person"


def short_name(text: str) -> str:
    """Return a file name that stands for any text, such as a path."""
    return fast_stdlib.sha256(text.encode(errors="surrogatepass"))[:16]


def cache_file(cache: str, module_file: str) -> str:
    """Give each installed copy of a module's package a cache of its own: two of one version may still differ."""
    files = sorted(
        (entry.path, entry.stat().st_size, entry.stat().st_mtime_ns)
        for entry in os.scandir(os.path.dirname(module_file))
        if entry.is_file()
    )
    return f"{cache}-{short_name(repr(files))}"


def make_folder(path: str) -> str:
    """Make a folder and its missing parents, all private: os.makedirs gives its mode to the last one only."""
    missing, folder = [], path
    while folder and not os.path.isdir(folder):
        missing.append(folder)
        folder = os.path.dirname(folder)
    for folder in reversed(missing):
        os.makedirs(folder, 0o700, exist_ok=True)
    return path


def write(path: str, data: bytes | Iterable[bytes], mode: int = 0o600) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old content or the new."""
    draft = os.path.join(make_folder(os.path.dirname(path)), f"{_DRAFT}{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        os.replace(draft, path)
    except BaseException as error:
        remove(draft)
        if isinstance(error, OSError):  # it names the draft, or on a full disk nothing
            error.filename = path
        raise


def read(path: str) -> bytes | None:
    """Return the bytes of one of agentgate's own files, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_limited(path: str, max_bytes: int, shown: str | None = None) -> bytes | None:
    """Return the bytes of a file that a user provides, or None if there is no such file.

    Raises Problem at once for a larger file, or for a pipe, device or folder. `shown` names it in the message.
    """
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)  # or a pipe would wait for a writer
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Problem(f"{shown or path} is not a regular file.", (), "Replace it with one, then try again.")
        if status.st_size > max_bytes:
            raise too_large(shown or path, max_bytes)
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(status.st_size)
    finally:
        os.close(descriptor)


def too_large(name: str, max_bytes: int) -> Problem:
    """Return the error for a file that is past its limit."""
    limit = f"{max_bytes // 2**20} MB" if max_bytes >= 2**20 else f"{max_bytes // 2**10} KB"
    return Problem(f"{name} is larger than {limit}, which is the limit.", (), "Make it smaller, then try again.")


def read_start(path: str, max_bytes: int) -> bytes:
    """Return the first bytes of a file, or nothing unless it is a regular file: a pipe would hang."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(max_bytes)


def read_json(path: str) -> dict[str, Any] | None:
    """Return the JSON object in a file, or None if the file is missing or holds anything else."""
    try:
        value = fast_stdlib.loads(read_start(path, min(os.stat(path).st_size, _MAX_JSON_BYTES)).decode())
    except (FileNotFoundError, NotADirectoryError, ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def names(folder: str) -> list[str]:
    """Return the sorted names in a folder, without the drafts of unfinished writes. A missing folder has none."""
    return [name for name in _all_names(folder) if not name.startswith(_DRAFT)]


def remove_drafts(folder: str) -> None:
    """Remove the drafts that a killed `write` left. No other process may be writing in the folder."""
    for name in _all_names(folder):
        if name.startswith(_DRAFT):
            remove(os.path.join(folder, name))


def _all_names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def remove(path: str, dir_fd: int | None = None) -> None:
    """Remove a file or a whole folder, if it is there. Links are never followed."""
    try:
        if stat.S_ISDIR(os.lstat(path, dir_fd=dir_fd).st_mode):
            _empty(path, dir_fd)
            os.rmdir(path, dir_fd=dir_fd)
        else:
            os.unlink(path, dir_fd=dir_fd)
    except FileNotFoundError:
        pass


def _empty(path: str, dir_fd: int | None) -> None:
    """Empty a folder of any depth. shutil.rmtree recurses, and whole paths can be longer than the system allows."""
    current = os.open(path, OPEN_FOLDER, dir_fd=dir_fd)
    try:
        left = os.listdir(current)
        parents: list[tuple[os.stat_result, list[str], str]] = []
        while left or parents:
            if not left:
                status, left, name = parents.pop()
                current = _enter(current, "..")
                if not os.path.samestat(status, os.fstat(current)):
                    raise OSError(errno.EBUSY, "A folder was moved while it was being removed", path)
                os.rmdir(name, dir_fd=current)
                continue
            name = left.pop()
            if stat.S_ISDIR(os.lstat(name, dir_fd=current).st_mode):
                parents.append((os.fstat(current), left, name))
                current = _enter(current, name)
                left = os.listdir(current)
            else:
                os.unlink(name, dir_fd=current)
    finally:
        os.close(current)


def _enter(descriptor: int, name: str) -> int:
    """Exchange a folder's descriptor for that of its child or parent."""
    entered = os.open(name, OPEN_FOLDER, dir_fd=descriptor)
    os.close(descriptor)
    return entered


def prune(folder: str, seconds: float = KEEP_SECONDS) -> None:
    """Remove the entries of a folder that were last modified more than `seconds` ago."""
    oldest = time.time() - seconds
    for name in _all_names(folder):
        try:
            if os.lstat(path := os.path.join(folder, name)).st_mtime < oldest:
                remove(path)
        except FileNotFoundError:  # another process is pruning too
            continue


class Lock:
    """A lock on a file, exclusive unless `shared`, which the system releases if its holder is killed.

    Entering raises TimeoutError after `wait` seconds, and gives the file's descriptor.
    """

    def __init__(self, path: str, wait: float = 10, *, shared: bool = False) -> None:
        self.path, self.wait, self.shared = path, wait, shared

    def __enter__(self) -> int:
        import fcntl

        make_folder(os.path.dirname(self.path))
        self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + self.wait
        while True:
            try:
                fcntl.flock(self.descriptor, (fcntl.LOCK_SH if self.shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
                return self.descriptor
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    os.close(self.descriptor)
                    raise TimeoutError(f"Another process holds {self.path}") from None
                time.sleep(0.002)

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
