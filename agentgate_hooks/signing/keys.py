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
    """A key, from either of its two files. No passphrase is asked for."""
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


def exposure(key: Key) -> str:
    """How any process of this user could sign with the key; an empty string if it could not."""
    if key.hardware:
        return ""
    if key.encrypted is False:
        return "it has no passphrase"
    return "it is loaded in ssh-agent" if key.public in _in_agent() else ""


def _in_agent() -> list[str | None]:
    if not os.environ.get("SSH_AUTH_SOCK"):
        return []
    try:
        listing = subprocess.run(["ssh-add", "-L"], stdin=subprocess.DEVNULL, capture_output=True, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [_public(line) for line in os.fsdecode(listing).splitlines()]


def default_file(name: str) -> str:
    return os.path.expanduser(f"~/.ssh/agentgate_{name}")


def make(name: str, *, ask_passphrase: bool) -> Key:
    """A new key for approvals alone."""
    state.make_folder(os.path.dirname(file := default_file(name)))
    passphrase = () if ask_passphrase else ("-N", "")
    if keygen("-q", "-t", "ed25519", "-C", f"agentgate {name}", "-f", file, *passphrase).wait():
        raise Problem("ssh-keygen made no key.", (), "Try again, or name a key with --key.", FAIL)
    return read(file)


def remember(key: Key) -> None:
    """Note where a key is, so that `approve` needs no --key."""
    state.write(_note(key.public), os.fsencode(key.file))


def recall(name: str, public: str) -> Key | None:
    """The file on this machine that holds a person's listed key."""
    for file in filter(os.path.isfile, (os.fsdecode(state.read(_note(public)) or b""), default_file(name))):
        try:
            if (key := read(file)).public == public:
                return key
        except Problem:  # the file has since been put to another use
            continue
    return None


def _note(public: str) -> str:
    return os.path.join(state.user_folder(), "keys-1", state.short_name(public))
