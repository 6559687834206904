"""Ask git's file watcher which paths have changed, over its socket (see git's api-simple-ipc).

git itself uses the watcher only with settings and an index of the user's, and then not for ignored files.
"""

from __future__ import annotations

import os

from agentgate_hooks.git import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.git.location import Location

_TIMEOUT = 1
_FLUSH = b"0000"
_NO_TOKEN = "builtin:fake"


def start(location: Location) -> None:
    """Have git start its watcher. A git that has none just fails."""
    process.detach(location, "fsmonitor--daemon", "start")


def changed_since(location: Location, token: str) -> tuple[str, list[str] | None]:
    """Return a token for this moment, and the paths that changed since an earlier token, or None if that is not known.

    The token is empty if no watcher answers.
    """
    try:
        answer = _exchange(str(location.git_dir), (token or _NO_TOKEN).encode())
        new_token, *paths = os.fsdecode(answer).split("\0")[:-1]
    except (OSError, ValueError):
        return "", None
    return new_token, None if "/" in paths or not token else paths


def _exchange(git_dir: str, request: bytes) -> bytes:
    import _socket  # `socket` would import `enum` and `selectors`

    folder = os.open(git_dir, os.O_RDONLY)
    # A socket's address holds only about 100 bytes. Linux has a short name for any open folder.
    address = f"/proc/self/fd/{folder}" if os.path.isdir("/proc/self/fd") else git_dir
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(_TIMEOUT)
        connection.connect(f"{address}/fsmonitor--daemon.ipc")
        connection.sendall(b"%04x%s%s" % (len(request) + 4, request, _FLUSH))
        data = b"".join(iter(lambda: connection.recv(2**16), b""))
    finally:
        connection.close()
        os.close(folder)
    packets, at = [], 0
    while size := int(data[at : at + 4], 16):  # an answer that was cut short raises ValueError
        packets.append(data[at + 4 : at + size])
        at += size
    return b"".join(packets)
