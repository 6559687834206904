"""Ask the server of preloaded.py for a forked `agentgate`. Scripts start this file instead, so it imports little."""

import _socket
import marshal
import os
import sys

PROGRAM = os.path.join(os.path.dirname(sys.executable), "agentgate")
LOCALE = {"LANG": "C.UTF-8"}
ADDRESS = "TEST_FORK_SERVER"
"""The variable that names the server's socket, while the current test may use it."""
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_")


def can_fork(env):
    """Return whether a fork would be the program that PATH names, with the settings that it would start with."""
    settings = {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}
    programs = (os.path.join(folder, "agentgate") for folder in os.get_exec_path(env))
    return ADDRESS in env and settings == LOCALE and next(filter(os.path.exists, programs), None) == PROGRAM


def request(arguments, cwd, env, streams):
    """Return a connection that gives the child's process id and then its exit status. Closing it kills the child."""
    os.umask(umask := os.umask(0o022))  # the only way to read it
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.connect(env[ADDRESS])
    descriptors = b"".join(stream.to_bytes(4, sys.byteorder) for stream in streams)
    connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    connection.sendall(marshal.dumps((list(arguments), str(cwd), dict(env), umask)))
    return connection


def read_number(connection):
    return int(connection.recv(16, _socket.MSG_WAITALL))


def _has_terminal():
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True


if __name__ == "__main__":
    if _has_terminal() or not can_fork(os.environ):  # a fork cannot join this process's terminal
        os.execvp("agentgate", ["agentgate", *sys.argv[1:]])
    answers = request(sys.argv[1:], os.getcwd(), os.environ, range(3))
    _, status = read_number(answers), read_number(answers)
    os._exit(status if status >= 0 else 128 - status)
