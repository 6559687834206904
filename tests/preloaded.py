"""Start `agentgate` without paying for Python's start-up and the imports, which are most of what a call costs.

A server imports the package once, and forks for each call. The child is a process like any other, with its own
session, streams, folder, environment and exit status. It cannot show what the program imports, nor what /proc says of
its original environment: a test of those has the marker `real_start`.
"""

import fcntl
import gc
import importlib
import os
import pkgutil
import select
import shutil
import signal
import socket
import subprocess
import sys
import termios
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe

PROGRAM = os.path.join(os.path.dirname(sys.executable), "agentgate")
LOCALE = {"LANG": "C.UTF-8"}
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_")
_TIMEOUT = 300

server = None
"""The socket to the server, while the current test may use it."""


def run(argv, cwd, env, stdin):
    """Run any command in a session of its own, so without the developer's terminal, on which a git hook could ask."""
    if not _can_fork(argv, env):
        options = {"capture_output": True, "timeout": _TIMEOUT, "start_new_session": True}
        return subprocess.run(argv, cwd=cwd, env=env, input=stdin, **options)
    given, out, err = os.pipe(), os.pipe(), os.pipe()
    child = Forked(argv, cwd, env, streams := [given[0], out[1], err[1]])
    for stream in streams:
        os.close(stream)
    with ThreadPoolExecutor() as threads:
        threads.submit(_write, given[1], stdin)
        outputs = threads.map(_read, [out[0], err[0]])
        try:
            return subprocess.CompletedProcess(argv, child.wait(_TIMEOUT), *outputs)
        finally:
            child.kill()


def start_on_terminal(argv, cwd, env, terminal):
    """Start any command in a session of its own, which the terminal controls."""
    if _can_fork(argv, env):
        return Forked(argv, cwd, env, [terminal] * 3)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    return subprocess.Popen(argv, cwd=cwd, env=env, start_new_session=True, preexec_fn=_take_terminal, **streams)


def _can_fork(argv, env):
    if server is None or argv[0] != "agentgate":
        return False
    settings = {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}
    return settings == LOCALE and shutil.which("agentgate", path=env["PATH"]) == PROGRAM


def _write(pipe, data):
    with suppress(BrokenPipeError), open(pipe, "wb") as file:
        file.write(data)


def _read(pipe):
    with open(pipe, "rb") as file:
        return file.read()


def _take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Forked:
    """A child of the server, with the methods of `subprocess.Popen` that tests use."""

    def __init__(self, argv, cwd, env, streams):
        self.args, self.returncode = argv, None
        os.umask(umask := os.umask(0o022))  # the only way to read it
        self._channel, theirs = Pipe()
        with theirs:
            socket.send_fds(server, [b"."], [theirs.fileno(), *streams])
        self._channel.send((argv, str(cwd), env, umask))
        self.pid = self._channel.recv()

    def poll(self, timeout=0):
        if self.returncode is None and self._channel.poll(timeout):
            with self._channel:
                self.returncode = self._channel.recv()
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def kill(self):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


@contextmanager
def running_server():
    """Yield the socket to a new server, which ends when that is closed."""
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.Popen([sys.executable, "-I", __file__], stdin=theirs, env=LOCALE, start_new_session=True)
    with process, ours:
        yield ours


def _serve():
    package = importlib.import_module("agentgate_hooks")
    for module in pkgutil.walk_packages(package.__path__, "agentgate_hooks."):
        if not module.name.endswith(".__main__"):
            importlib.import_module(module.name)
    gc.freeze()  # or a child's first collection would copy every page
    requests, channels = socket.socket(fileno=0), {}
    exits, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)  # a signal that has a handler makes `exits` readable
    while True:
        if exits in select.select([requests, exits], [], [])[0]:
            exits.recv(1024)
            _report_exits(channels)
        elif descriptors := socket.recv_fds(requests, 1, 4)[1]:
            channel, streams = Connection(descriptors[0]), descriptors[1:]
            request = channel.recv()
            if not (pid := os.fork()):
                _become_agentgate(*request, streams)
            for stream in streams:
                os.close(stream)
            channels[pid] = channel
            channel.send(pid)
        else:
            return


def _report_exits(channels):
    for pid in list(channels):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            with channels.pop(pid) as channel, suppress(BrokenPipeError):
                channel.send(os.waitstatus_to_exitcode(status))


def _become_agentgate(argv, cwd, env, umask, streams):
    """Run the program in this child, and never return."""
    try:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        os.closerange(3, 1024)
        os.setsid()
        if os.isatty(0):
            _take_terminal()
        os.chdir(cwd)
        os.umask(umask)
        os.environ.update(env)
        time.tzset()
        sys.argv = [PROGRAM, *argv[1:]]
        sys.stdin = os.fdopen(0, errors="surrogateescape", newline="\n", closefd=False)
        sys.stdout = os.fdopen(1, "w", errors="surrogateescape", closefd=False)
        sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
        sys.modules["agentgate_hooks.cli"].main()  # which ends the process itself
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve()
