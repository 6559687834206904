"""OpenSSH's binary layout, as far as is needed to tell whose a key or a signature is."""

from __future__ import annotations

import base64


class Fields:
    """Reads fields in order. Raises ValueError where the data ends early."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise ValueError("it is cut short")
        return self.data[self.at - size : self.at]

    def number(self) -> int:
        return int.from_bytes(self.take(4), "big")

    def string(self) -> bytes:
        return self.take(self.number())


def unarmoured(text: str, label: str) -> bytes:
    """The data between `-----BEGIN label-----` and its end. Raises ValueError."""
    begin, end, text = f"-----BEGIN {label}-----", f"-----END {label}-----", text.strip()
    if not (text.startswith(begin) and text.endswith(end)):
        raise ValueError(f"it is no {label}")
    return base64.b64decode("".join(text[len(begin) : -len(end)].split()), validate=True)


def armoured(data: bytes, label: str) -> str:
    return f"-----BEGIN {label}-----\n{base64.encodebytes(data).decode()}-----END {label}-----\n"


def public_line(blob: bytes) -> str:
    """A public key as the policy holds it: `TYPE BASE64`."""
    return f"{Fields(blob).string().decode('ascii')} {base64.b64encode(blob).decode()}"
