"""Sign bytes, and verify signatures in parallel."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any, NamedTuple, cast

from agentgate_hooks.messages import FAIL, UNCHECKED, Problem
from agentgate_hooks.signing import wire

NAMESPACE = "agentgate"
_LABEL = "SSH SIGNATURE"
_TOUCHED = 0x01
_MAX_PARALLEL = 8
_MAX_BYTES = 8192  # well under a pipe's buffer, which a signature is handed over in


class Signature(NamedTuple):
    data: bytes
    key: str
    namespace: str
    touched: bool | None
    """Whether someone touched the hardware key; None for any other key."""

    @property
    def text(self) -> str:
        return wire.armoured(self.data, _LABEL)

    @staticmethod
    def parse(text: str) -> Signature:
        """Read a signature's fields, without verifying it. Raises ValueError."""
        fields = wire.Fields(data := wire.unarmoured(text, _LABEL))
        if len(text) > _MAX_BYTES or fields.take(6) != b"SSHSIG" or fields.number() != 1:
            raise ValueError("it is no SSH signature")
        key, namespace, _reserved, _hash, inner = (fields.string() for _ in range(5))
        line, touched = wire.public_line(key), None
        if line.startswith("sk-"):
            proof = wire.Fields(inner)
            proof.string(), proof.string()
            touched = bool(proof.take(1)[0] & _TOUCHED)
        return Signature(data, line, os.fsdecode(namespace), touched)


def keygen(*arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(["ssh-keygen", *arguments], **options)
    except FileNotFoundError:
        raise Problem("ssh-keygen is not on PATH.", (), "Install OpenSSH 8.2 or later.", UNCHECKED) from None


UNSIGNED = Signature(b"", "", NAMESPACE, None)
"""Stands for the missing signature of an answer given without a key."""


def sign(message: bytes, key_file: str, *, use_agent: bool = True) -> Signature:
    """Sign a message. ssh-keygen asks for the passphrase or the touch, so neither passes through this program."""
    environment = {name: value for name, value in os.environ.items() if use_agent or name != "SSH_AUTH_SOCK"}
    # On standard input, as a file could be swapped while the passphrase is being typed.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with keygen("-Y", "sign", "-n", NAMESPACE, "-f", key_file, env=environment, **pipes) as process:
        output, errors = process.communicate(message)
    if process.returncode:
        lines = [line for line in os.fsdecode(errors).splitlines() if line and not line.startswith("Signing")]
        raise Problem("Nothing was signed.", lines[:5], "Check the key and its passphrase, then try again.", FAIL)
    signature = Signature.parse(output.decode())
    if fault := faults([(message, signature)])[0]:
        raise Problem("Nothing was signed.", [fault], "Sign with another key.", FAIL)
    return signature


def faults(signed: Sequence[tuple[bytes, Signature]]) -> list[str]:
    """Verify signatures. Return, for each, why it is not valid, or an empty string."""
    found = []
    for start in range(0, len(signed), _MAX_PARALLEL):
        batch = [
            (message, signature, _start(signature)) for message, signature in signed[start : start + _MAX_PARALLEL]
        ]
        for message, _, process in batch:
            with suppress(BrokenPipeError), cast("IO[bytes]", process.stdin) as stdin:  # it gave up before reading
                stdin.write(message)
        found += [_fault(signature, process.wait() == 0) for _, signature, process in batch]
    return found


def _fault(signature: Signature, verified: bool) -> str:
    if signature.namespace != NAMESPACE:
        return f"it was signed for the namespace `{signature.namespace}`, not `{NAMESPACE}`"
    if not verified:
        return "its signature does not match its content"
    # ssh-keygen accepts a hardware key's signature whether or not anyone was there.
    return "the hardware key was not touched" if signature.touched is False else ""


def _start(signature: Signature) -> subprocess.Popen[bytes]:
    signers, proof = _pipe(f"signer {signature.key}\n"), _pipe(signature.text)
    try:
        return keygen(
            *("-Y", "verify", "-n", NAMESPACE, "-I", "signer", "-f", f"/dev/fd/{signers}", "-s", f"/dev/fd/{proof}"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=(signers, proof),
        )
    finally:
        os.close(signers)
        os.close(proof)


def _pipe(text: str) -> int:
    """Return a descriptor from which ssh-keygen can read this text, and which no other process can change."""
    reading, writing = os.pipe()
    with open(writing, "wb") as file:
        file.write(text.encode())
    return reading
