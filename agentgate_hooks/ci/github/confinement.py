"""Keep the token and the job's report out of the reach of the change's code, which runs as the same user."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agentgate_hooks import messages, state
from agentgate_hooks.checks import process
from agentgate_hooks.ci.github import credentials, imports
from agentgate_hooks.ci.github.event import TOKEN_VARIABLES
from agentgate_hooks.git.repo import Repo

RUNNER_FILES = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")
_RUNNER_FOLDER = "_runner_file_commands"
_SECRET = (*TOKEN_VARIABLES, "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN")


@contextmanager
def confined(repo: Repo, token: str, advice: list[str]) -> Iterator[None]:
    """Inside, a child of this process finds no token, and what it writes to the runner's files does not last."""
    imports.seal()
    if holder := _holder(token):
        advice.append(
            f"A check could read the token from {holder}, which started agentgate. Start it with `exec agentgate ci`."
        )
    _forget(token)
    process.adopt_orphans()
    with _runner_files_kept(), credentials.hidden(repo, token):
        try:
            yield
        finally:
            _end_children()


def _end_children() -> None:
    """A check ends what its checker started. This ends what a checker got our own git to start."""
    give_up = time.monotonic() + process.GRACE
    while (children := [int(name) for name in state.names("/proc") if _is_child(name)]) and time.monotonic() < give_up:
        for child in children:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _is_child(name: str) -> bool:
    with suppress(OSError):
        status = name.isdecimal() and state.read(f"/proc/{name}/status")
        return bool(status and b"\nPPid:\t%d\n" % os.getpid() in status)
    return False


def _forget(token: str) -> None:
    """The system keeps a process's first environment for others to read, so the values are overwritten in place."""
    library = ctypes.CDLL(None)
    library.getenv.restype = ctypes.c_void_p
    for name, value in list(os.environb.items()):
        if os.fsdecode(name) in _SECRET or credentials.enforced(value, token):
            if address := library.getenv(name):
                ctypes.memset(address, 0, len(ctypes.string_at(address)))
            del os.environb[name]
    if sys.platform == "linux":
        set_dumpable = 4  # off: only root may read this process's memory or open its descriptors
        library.prctl(set_dumpable, 0, 0, 0, 0)


def _holder(token: str) -> str:
    """The parent process, if its environment holds the token."""
    with suppress(OSError):
        if credentials.enforced(state.read(f"/proc/{os.getppid()}/environ") or b"", token):
            return os.path.basename(os.readlink(f"/proc/{os.getppid()}/exe"))
    return ""


@contextmanager
def _runner_files_kept() -> Iterator[None]:
    """Their folder is no secret, so hiding the names is not enough: they are put back as they were."""
    named = {name: os.environ[name] for name in RUNNER_FILES if os.environ.get(name)}
    # The action as a whole has such files too, beside this step's, and the runner reads them later.
    folders = {folder for folder in map(os.path.dirname, named.values()) if os.path.basename(folder) == _RUNNER_FOLDER}
    paths = {*named.values(), *(os.path.join(folder, name) for folder in folders for name in state.names(folder))}
    plain = [os.path.realpath(path) for path in paths if os.path.isfile(path) or not os.path.exists(path)]
    before = {path: state.read(path) or b"" for path in plain if os.path.isdir(os.path.dirname(path))}
    os.environ.update(dict.fromkeys(named, os.devnull))
    try:
        yield
    finally:
        os.environ.update(named)
        _put_back(before)


def _put_back(before: dict[str, bytes]) -> None:
    failed = []
    for path, content in before.items():
        try:
            if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.R_OK | os.W_OK):
                state.remove(path)
            elif os.path.getsize(path) == len(content) and state.read(path) == content:
                continue
            state.write(path, content, 0o644)
        except OSError as error:
            failed.append(messages.as_problem(error).headline)
    if failed:
        headline = "A check changed the runner's own files, and they could not be put back."
        raise messages.Problem(headline, failed, "Make the checker leave them alone.", messages.FAIL)
