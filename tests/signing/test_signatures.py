import hashlib
import re
import subprocess

import pytest

from agentgate_hooks.signing import signatures, wire
from agentgate_hooks.signing.signatures import Signature
from tests.people import Person, evidence_files, govern
from tests.project import CHECKOUT
from tests.tools import tool


def test_many_signatures_are_each_judged_on_their_own():
    signature = signatures.sign(b"one", str((ana := Person("ana")).key))
    faults = signatures.faults([(b"one" if number % 3 else b"two", signature) for number in range(20)])
    assert [not fault for fault in faults] == [bool(number % 3) for number in range(20)]
    assert signature.key == ana.public


@pytest.mark.parametrize("kind", ["rsa", "ecdsa"])
def test_other_kinds_of_key_sign(folder, kind):
    folder.sh(f"ssh-keygen -q -t {kind} {'-b 2048' if kind == 'rsa' else ''} -m PEM -N '' -f key")
    assert signatures.faults([(b"one", signatures.sign(b"one", str(folder.path / "key")))]) == [""]


def strings(*parts):
    return b"".join(len(part).to_bytes(4, "big") + part for part in parts)


def as_a_hardware_key_would(folder, message, flags):
    """OpenSSH's PROTOCOL.u2f and PROTOCOL.sshsig, with openssl in the place of the device."""
    openssl, kind, application = tool("openssl"), b"sk-ssh-ed25519@openssh.com", b"ssh:"
    folder.sh(f"{openssl} genpkey -algorithm ed25519 -out device.pem")
    public = subprocess.check_output([openssl, "pkey", "-in", folder.path / "device.pem", "-pubout", "-outform", "DER"])
    header, state = strings(b"agentgate", b"", b"sha512"), bytes([flags, 0, 0, 0, 1])
    signed = b"SSHSIG" + header + strings(hashlib.sha512(message).digest())
    folder.write("challenge", hashlib.sha256(application).digest() + state + hashlib.sha256(signed).digest())
    folder.sh(f"{openssl} pkeyutl -sign -rawin -inkey device.pem -in challenge -out proof")
    proof = strings(kind, (folder.path / "proof").read_bytes()) + state
    data = b"SSHSIG\0\0\0\1" + strings(strings(kind, public[-32:], application)) + header + strings(proof)
    return Signature.parse(wire.armoured(data, "SSH SIGNATURE"))


def test_a_hardware_key_counts_only_if_it_was_touched(folder):
    made = [(b"yes", as_a_hardware_key_would(folder, b"yes", flags)) for flags in (1, 0)]
    assert signatures.faults(made) == ["", "the hardware key was not touched"]


def test_the_manuals_commands_verify_a_file_without_agentgate(repo):
    govern(repo, "gates: {payments: {paths: [src/], approvals: 1}}", [ana := Person("ana")])
    repo.write("src/naïve.py", "pay()\n")
    ana.approve(repo, "payments")
    (file,) = evidence_files(repo)
    (script,) = re.findall(r"```sh\n(.*?)```", (CHECKOUT / "docs" / "evidence.md").read_text(), re.S)
    env = {"FILE": str(file), "KEY": ana.public}
    assert 'Good "agentgate" signature for ana' in repo.sh(script, env=env)
    file.write_text(file.read_text().replace('"note": ""', '"note": "edited"'))
    assert repo.attempt(script, env=env).code != 0
