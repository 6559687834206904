"""Where uncommitted state lives, and how it is written. Every hook call loads this module: keep it light."""

from __future__ import annotations

import os
import time

from agentgate_hooks import fast_stdlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Located(Protocol):
        @property
        def root(self) -> str: ...
        @property
        def git_dir(self) -> str | None: ...
        @property
        def common_dir(self) -> str | None: ...


KEEP_SECONDS = 30 * 24 * 3600
_DRAFT = ".agentgate-draft-"


class State:
    """The state folder of one project, as seen from one of its worktrees. Nothing is made until it is needed."""

    def __init__(self, project: Located) -> None:
        self.root = project.root
        moved = os.environ.get("AGENTGATE_STATE_DIR")
        if moved:
            self.folder = os.path.abspath(moved)
        elif project.common_dir:
            self.folder = os.path.join(project.common_dir, "agentgate")
        else:
            self.folder = os.path.join(user_folder(), "folders", short_name(project.root))
        linked = project.git_dir != project.common_dir
        self.worktree = short_name(project.root) if linked or moved else "main"

    def shared(self, *names: str) -> str:
        """A path that all worktrees of the project share."""
        return os.path.join(self.folder, *names)

    def local(self, *names: str) -> str:
        """A path that belongs to this worktree alone."""
        return os.path.join(self.folder, "worktrees", self.worktree, *names)


def user_folder() -> str:
    """The state of this user on this machine: consents, the list of repositories, and folders outside git."""
    return os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "agentgate")


def user_name() -> str:
    """Who is at this machine, for the record of a decision that carries no signature."""
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "a person"


def short_name(text: str) -> str:
    """A file name that stands for any text, such as a path."""
    return fast_stdlib.sha256(text.encode(errors="surrogatepass"))[:16]


def make_folder(path: str) -> str:
    """Make a folder and its missing parents, all private: os.makedirs gives its mode to the last one only."""
    if not os.path.isdir(path):
        make_folder(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)
    return path


def write(path: str, data: bytes, mode: int = 0o600) -> None:
    """Replace a file in one step, so that a crash or a full disk leaves the old content or the new."""
    draft = os.path.join(make_folder(os.path.dirname(path)), f"{_DRAFT}{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
        os.replace(draft, path)
    except BaseException as error:
        remove(draft)
        if isinstance(error, OSError):  # it names the draft, or on a full disk nothing
            error.filename = path
        raise


def read(path: str) -> bytes | None:
    """A file's bytes, or None if there is no such file."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_start(path: str, most: int) -> bytes:
    """At most this much of what another program left at a path; nothing unless that is a file, as a pipe would hang."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(most)


def names(folder: str) -> list[str]:
    """What a folder holds, sorted, less the drafts of unfinished writes; nothing if it was never made."""
    return [name for name in _all_names(folder) if not name.startswith(_DRAFT)]


def remove_drafts(folder: str) -> None:
    """Clear away what a killed `write` left. No other may be writing there."""
    for name in _all_names(folder):
        if name.startswith(_DRAFT):
            remove(os.path.join(folder, name))


def _all_names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def remove(path: str) -> None:
    """Remove a file or a whole folder, if it is there."""
    try:
        if os.path.isdir(path) and not os.path.islink(path):
            for name in _all_names(path):
                remove(os.path.join(path, name))
            os.rmdir(path)
        else:
            os.unlink(path)
    except FileNotFoundError:
        pass


def prune(folder: str, seconds: float = KEEP_SECONDS) -> None:
    """Remove what a folder has held unchanged for longer than this."""
    oldest = time.time() - seconds
    for name in _all_names(folder):
        try:
            if os.lstat(path := os.path.join(folder, name)).st_mtime < oldest:
                remove(path)
        except FileNotFoundError:  # another process is pruning too
            continue


class Lock:
    """An exclusive lock on a file, which the system releases if its holder is killed.

    Entering raises TimeoutError after `wait` seconds, and gives the file's descriptor.
    """

    def __init__(self, path: str, wait: float = 10) -> None:
        self.path, self.wait = path, wait

    def __enter__(self) -> int:
        import fcntl

        make_folder(os.path.dirname(self.path))
        self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + self.wait
        while True:
            try:
                fcntl.flock(self.descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return self.descriptor
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    os.close(self.descriptor)
                    raise TimeoutError(f"Another process holds {self.path}") from None
                time.sleep(0.002)

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
