"""Start `agentgate` without paying for Python's start-up and the imports, which are most of what a call costs.

A server imports the package once, and forks for each call. The child is a process like any other, with its own
session, streams, folder, environment and exit status. It cannot show what the program imports, nor what /proc says of
its original environment: a test of those has the marker `real_start`. Nor does it inherit its caller's limits.
"""

import fcntl
import gc
import importlib
import marshal
import os
import pkgutil
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from tests import fork_client
from tests.fork_client import LOCALE, PROGRAM

IN_SCRIPTS = shlex.join([sys.executable, "-IS", fork_client.__file__])
"""What a shell script can call in place of `agentgate`."""
IN_BASH = f'agentgate() {{ {IN_SCRIPTS} "$@"; }}; '
_TIMEOUT = 300
_IMPORTED_LATE = ("encodings.idna", "encodings.utf_8_sig", "getpass", "pathspec", "resource", "urllib3")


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
    return argv[0] == "agentgate" and fork_client.can_fork(env)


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
        self._connection = fork_client.request(argv[1:], cwd, env, streams)
        self.pid = fork_client.read_number(self._connection)

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self._connection], [], [], timeout)[0]:
            self.returncode = fork_client.read_number(self._connection)
            self._connection.close()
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
    """Yield the address of a new server."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := os.path.join(folder, "socket"))
        listener.listen()
        command = [sys.executable, "-m", "tests.preloaded", str(listener.fileno())]
        options = {"env": LOCALE, "pass_fds": [listener.fileno()], "start_new_session": True}
        with subprocess.Popen(
            command, cwd=os.path.dirname(os.path.dirname(__file__)), stdin=subprocess.PIPE, **options
        ):
            yield address


def _serve(listener):
    """Fork for each request, until standard input is closed."""
    package = importlib.import_module("agentgate_hooks")
    for module in pkgutil.walk_packages(package.__path__, "agentgate_hooks."):
        if not module.name.endswith(".__main__"):
            importlib.import_module(module.name)
    for name in _IMPORTED_LATE:
        importlib.import_module(name)
    gc.freeze()  # or a child's first collection would copy every page
    clients = {}
    exits, wake = socket.socketpair()
    wake.setblocking(False)
    signal.set_wakeup_fd(wake.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)  # a signal that has a handler makes `exits` readable
    while sys.stdin not in (ready := select.select([sys.stdin, exits, listener, *clients], [], [])[0]):
        for client in clients.keys() & ready:  # it was killed
            os.kill(clients.pop(client), signal.SIGKILL)
            client.close()
        if exits in ready:
            exits.recv(1024)
            _report_exits(clients)
        if listener in ready:
            client = listener.accept()[0]
            with suppress(EOFError, BrokenPipeError):
                clients[client] = _fork(client)
                client.sendall(b"%16d" % clients[client])


def _fork(client):
    streams = socket.recv_fds(client, 1, 3)[1]
    try:
        with client.makefile("rb") as file:
            request = marshal.load(file)
        return os.fork() or _become_agentgate(*request, streams)
    finally:
        for stream in streams:
            os.close(stream)


def _report_exits(clients):
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            for client in [client for client, pid in clients.items() if pid == ended[0]]:
                del clients[client]
                with client, suppress(BrokenPipeError):
                    client.sendall(b"%16d" % os.waitstatus_to_exitcode(ended[1]))


def _become_agentgate(arguments, cwd, env, umask, streams):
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
        sys.argv = [PROGRAM, *arguments]
        sys.stdin = os.fdopen(0, errors="surrogateescape", newline="\n", closefd=False)
        sys.stdout = os.fdopen(1, "w", errors="surrogateescape", closefd=False)
        sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
        sys.modules["agentgate_hooks.cli"].main()  # which ends the process itself
    except SystemExit as leaving:
        os._exit(leaving.code)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])))
