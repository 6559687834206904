"""Key files: whose they are, whether any process could use them, and which ones this user enrolled."""

from __future__ import annotations

import os
import re
import subprocess
from typing import NamedTuple

from agentgate_hooks import state
from agentgate_hooks.messages import FAIL, Problem
from agentgate_hooks.signing import wire
from agentgate_hooks.signing.signatures import keygen

_MAGIC = b"openssh-key-v1\0"
_MAX_BYTES = 2**16
_AGENT_TIMEOUT = 5
_PUBLIC = re.compile(r"\s*((?:ssh|ecdsa|sk)-\S+)\s+(AAAA[A-Za-z0-9+/]+=*)(?:\s|$)")


class Key(NamedTuple):
    file: str
    """What to give ssh-keygen: the private half where it is on this machine."""
    public: str
    encrypted: bool | None
    """None where only the public half is here."""

    @property
    def hardware(self) -> bool:
        return self.public.startswith("sk-")


def read(file: str) -> Key:
    """Read a key from either of its two files. No passphrase is asked for."""
    file = os.path.abspath(os.path.expanduser(file))
    text = _text(file)
    if not (public := _public(text)):
        return _private(file, text)
    if os.path.isfile(private := file.removesuffix(".pub")) and "PRIVATE KEY" in (text := _text(private)):
        key = _private(private, text)
        if key.public == public:
            return key
    return Key(file, public, None)


def _text(file: str) -> str:
    if not os.path.isfile(file):
        raise Problem(f"There is no key file {file}.", (), "Name an OpenSSH key, or its .pub file.")
    with open(file, "rb") as opened:
        return opened.read(_MAX_BYTES).decode("utf-8-sig", "replace")


def _public(text: str) -> str | None:
    found = _PUBLIC.match(text)
    return f"{found[1]} {found[2]}" if found and "-cert-" not in found[1] else None


def _private(file: str, text: str) -> Key:
    try:
        fields = wire.Fields(wire.unarmoured(text, "OPENSSH PRIVATE KEY"))
        if fields.take(len(_MAGIC)) == _MAGIC:
            cipher, _, _, _ = fields.string(), fields.string(), fields.string(), fields.number()
            return Key(file, wire.public_line(fields.string()), cipher != b"none")
    except ValueError:
        pass
    # The older PEM formats keep no readable public half.
    if "PRIVATE KEY" in text and os.path.isfile(beside := f"{file}.pub") and (public := _public(_text(beside))):
        return Key(file, public, "ENCRYPTED" in text)
    raise Problem(f"{file} is not an OpenSSH key.", (), "Name a key made by ssh-keygen, or its .pub file.")


def exposure(key: Key, *, is_new: bool = False) -> str:
    """Return how any process of this user could sign with the key, or an empty string if none could."""
    if key.hardware:
        return ""
    if key.encrypted is False:
        return "it has no passphrase"
    # No agent has been given the passphrase of a new key, and a trial signature would make GNOME's ask for it.
    return "it is loaded in ssh-agent" if not is_new and _agent_signs_with(key) else ""


def _agent_signs_with(key: Key) -> bool:
    """Return whether ssh-agent really signs with a key. GNOME's lists every key in ~/.ssh, locked or not."""
    if not os.environ.get("SSH_AUTH_SOCK"):
        return False
    listing = _ssh_add("-L") or ""
    if key.public not in map(_public, listing.splitlines()):
        return False
    import tempfile  # slow to load, and every gate loads this module

    with tempfile.NamedTemporaryFile("w", suffix=".pub") as public_file:
        print(key.public, file=public_file, flush=True)
        return _ssh_add("-T", public_file.name) is not None


def _ssh_add(*arguments: str) -> str | None:
    """Return ssh-add's output, or None if it fails or the agent waits for a person."""
    try:
        command = ["ssh-add", *arguments]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_AGENT_TIMEOUT, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout)


def default_file(name: str) -> str:
    return os.path.expanduser(f"~/.ssh/agentgate_{name}")


def make(name: str, *, ask_passphrase: bool) -> Key:
    """Make a new key, for approvals alone."""
    state.make_folder(os.path.dirname(file := default_file(name)))
    passphrase = () if ask_passphrase else ("-N", "")
    if keygen("-q", "-t", "ed25519", "-C", f"agentgate {name}", "-f", file, *passphrase).wait():
        raise Problem("ssh-keygen made no key.", (), "Try again, or name a key with --key.", FAIL)
    return read(file)


def remember(key: Key, *, protected: bool) -> None:
    """Note where a key is, so that `approve` needs no --key, and whether it must be kept from ssh-agent."""
    state.write(_note(key.public), os.fsencode(key.file))
    if protected and key.encrypted and not key.hardware:
        state.write(_no_agent_note(key.file), b"")
    else:
        state.remove(_no_agent_note(key.file))


def may_use_agent(file: str) -> bool:
    """Return whether ssh-agent may sign with a key.

    GNOME's would keep it unlocked afterwards, for any process to use.
    """
    return not os.path.exists(_no_agent_note(file))


def _no_agent_note(file: str) -> str:
    return f"{_note(os.path.realpath(file))}.no-agent"


def recall(name: str, public: str) -> Key | None:
    """Return a person's listed key, if a file on this machine holds it."""
    for file in filter(os.path.isfile, (os.fsdecode(state.read(_note(public)) or b""), default_file(name))):
        try:
            if (key := read(file)).public == public:
                return key
        except Problem:  # the file has since been put to another use
            continue
    return None


def _note(about: str) -> str:
    return os.path.join(state.user_folder(), "keys-1", state.short_name(about))
