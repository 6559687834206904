"""JSON and hashes from the standard library's C modules, without the Python ones around them.

`json` (through `re`) and `hashlib` (through OpenSSL) take longer to import than all the rest of a hook call.
The results are the same. The public modules take over if a private one is missing or has changed,
and for malformed input.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _c_module(name: str) -> Any:
    try:
        return __import__(name)
    except ImportError:
        return None


_json = _c_module("_json")
_HASHES = {"sha1": "_sha1", "sha256": "_sha2" if sys.version_info >= (3, 12) else "_sha256"}


class _Decoding:
    strict, object_hook, object_pairs_hook, array_hook = True, None, None, None
    parse_int, parse_float, parse_constant = int, float, float


def hasher(name: str, start: bytes, size: int) -> Any:
    """Return what hashlib.new would, for about `size` bytes. For many bytes, OpenSSL is worth its import."""
    module = None if size > 2**20 or "hashlib" in sys.modules else _c_module(_HASHES[name])
    return getattr(module or __import__("hashlib"), name)(start)


def sha256(data: bytes) -> str:
    return str(hasher("sha256", data, len(data)).hexdigest())


def loads(text: str) -> Any:
    try:
        value, end = _json.make_scanner(_Decoding())(text.strip(" \t\r\n"), 0)
        if end == len(text.strip(" \t\r\n")):
            return value
    except (AttributeError, StopIteration, ValueError, TypeError, SystemError):
        pass
    import json

    return json.loads(text)


def dumps(value: object, *, sort_keys: bool = False) -> str:
    """Return compact JSON, in ASCII."""
    try:
        encode = _json.make_encoder({}, None, _json.encode_basestring_ascii, None, ":", ",", sort_keys, False, True)
        return "".join(encode(value, 0))
    except (AttributeError, TypeError):
        import json

        return json.dumps(value, separators=(",", ":"), sort_keys=sort_keys)
