"""The policy, and loading it. An unchanged policy is read from a compiled copy, so a hook call needs no PyYAML."""

from __future__ import annotations

import marshal
import os
import time

from agentgate_hooks import state
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy.model import Check, Gate, Policy, Rules, Signer

__all__ = [
    "EVIDENCE",
    "MAX_BYTES",
    "PATH",
    "Check",
    "Gate",
    "Policy",
    "Rules",
    "Signer",
    "is_evidence",
    "last_valid",
    "load",
    "parse",
]

PATH = ".agentgate/policy.yaml"
EVIDENCE = ".agentgate/evidence"
MAX_BYTES = 2**20
_CACHE = "policy.cache"


def is_evidence(path: str) -> bool:
    """Return whether a path is that of an evidence file. No hash and no gate includes those."""
    folder, _, name = path.rpartition("/")
    return folder == EVIDENCE and name.endswith(".json")


def load(project: state.State) -> Policy:
    """Return the policy in the working tree, or the defaults if there is none."""
    text = state.read_limited(os.path.join(project.root, PATH), MAX_BYTES, PATH)
    return Policy() if text is None else parse(text, PATH, project.local(_CACHE))


def last_valid(project: state.State) -> Policy:
    """Return the policy as it last loaded, or else HEAD's, so that a typo does not lift the guard's rules."""
    if cached := _read_cache(project.local(_CACHE)):
        return cached[1]
    from agentgate_hooks.git.repo import require

    try:
        with require(project.root, time.monotonic() + 2).batched() as repo:
            for blob in repo.lookup([f"HEAD:{PATH}"]).values():
                if blob.size <= MAX_BYTES:
                    return parse(repo.objects([blob.oid])[blob.oid], PATH, project.local(_CACHE))
    except (Problem, OSError):
        pass
    return Policy()


def parse(text: bytes, source: str = PATH, cache: str | None = None) -> Policy:
    """Return the policy in a text. Errors name `source`. The compiled form is kept in a file named after `cache`."""
    if len(text) > MAX_BYTES:
        raise state.too_large(source, MAX_BYTES)
    if cache and (cached := _read_cache(cache)) and cached[0] == text:
        return cached[1]
    from contextlib import suppress

    from agentgate_hooks.policy.reader import compile_policy

    values = compile_policy(text, source)
    if cache:
        with suppress(OSError):
            state.write(state.cache_file(cache, __file__), marshal.dumps((text, values)))
    return Policy.of(values)


def _read_cache(cache: str) -> tuple[bytes, Policy] | None:
    """Return the text that was last compiled, and its policy."""
    try:
        text, values = marshal.loads(state.read(state.cache_file(cache, __file__)) or b"")
        return text, Policy.of(values)
    except (OSError, EOFError, ValueError, TypeError):  # a damaged cache only costs time
        return None
