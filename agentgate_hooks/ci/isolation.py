"""Keep the token and the job's report out of the reach of the change's code, which runs as the same user."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from agentgate_hooks import messages, processes, state
from agentgate_hooks.checks import process
from agentgate_hooks.ci import credentials, import_lock
from agentgate_hooks.ci.credentials import Token
from agentgate_hooks.ci.job import Job
from agentgate_hooks.git.repo import Repo


@contextmanager
def isolated(job: Job, repo: Repo, advice: list[str]) -> Iterator[None]:
    """Hide the token from child processes. Afterwards end them, and undo what they wrote to the runner's files."""
    token = job.token
    import_lock.lock()
    if token.occurs_in(processes.environment(os.getppid())):
        parent = processes.program_name(os.getppid())
        advice.append(
            f"A check could read the token from {parent}, which started agentgate. Start it with `exec agentgate ci`."
        )
    _erase_secrets(token, job.secret_variables)
    processes.adopt_orphans()
    with _runner_files_protected(job), credentials.hidden(repo, token):
        try:
            yield
        finally:
            # A check ends its own processes. These are what it got our git to start.
            processes.kill_all(processes.children, process.GRACE)


def _erase_secrets(token: Token, names: Sequence[str]) -> None:
    """Remove secret variables, overwriting them in place: others can read a process's original environment."""
    library = ctypes.CDLL(None)
    library.getenv.restype = ctypes.c_void_p
    for name, value in list(os.environb.items()):
        if os.fsdecode(name) in names or token.occurs_in(value):
            if address := library.getenv(name):
                ctypes.memset(address, 0, len(ctypes.string_at(address)))
            del os.environb[name]
    if sys.platform == "linux":
        set_dumpable = 4  # off: only root may read this process's memory or open its descriptors
        library.prctl(set_dumpable, 0, 0, 0, 0)


@contextmanager
def _runner_files_protected(job: Job) -> Iterator[None]:
    """Hide the names of the runner's files, and restore their content afterwards, since they are easy to find."""
    named = {name: os.environ[name] for name in job.file_variables if os.environ.get(name)}
    paths = job.runner_files()
    plain = [os.path.realpath(path) for path in paths if os.path.isfile(path) or not os.path.exists(path)]
    before = {path: state.read(path) or b"" for path in plain if os.path.isdir(os.path.dirname(path))}
    os.environ.update(dict.fromkeys(named, os.devnull))
    try:
        yield
    finally:
        os.environ.update(named)
        _restore(before)


def _restore(before: dict[str, bytes]) -> None:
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
