"""The policy, and loading it. An unchanged policy is read from a compiled copy, so a hook call needs no PyYAML."""

from __future__ import annotations

import marshal
import os

from agentgate_hooks import __version__, state
from agentgate_hooks.policy.model import Check, Gate, Policy, Rules, Signer

__all__ = [
    "EVIDENCE",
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


def is_evidence(path: str) -> bool:
    """Whether a path is named as an evidence file is. Those are outside every hash and every gate."""
    folder, _, name = path.rpartition("/")
    return folder == EVIDENCE and name.endswith(".json")


def load(project: state.State) -> Policy:
    """The policy in the working tree, or the defaults where there is none."""
    text = state.read(os.path.join(project.root, PATH))
    return Policy() if text is None else parse(text, PATH, project.local("policy.cache"))


def last_valid(project: state.State) -> Policy:
    """The policy as it last loaded, or else HEAD's, so that a slip in the file does not lift the guard's rules."""
    try:
        kept = state.read(project.local("policy.cache")) or b""
        key = marshal.loads(kept)
        if key[0] == __version__:
            return Policy.of(marshal.loads(kept[len(marshal.dumps(key, 2)) :]))
    except (OSError, EOFError, ValueError, TypeError):
        pass
    return _committed(project)


def _committed(project: state.State) -> Policy:
    import time

    from agentgate_hooks.git.repo import require
    from agentgate_hooks.messages import Problem

    try:
        text = require(project.root, time.monotonic() + 2).objects([f"HEAD:{PATH}"])
        return parse(b"".join(text.values()), PATH, project.local("policy.cache")) if text else Policy()
    except (Problem, OSError):
        return Policy()


def parse(text: bytes, source: str = PATH, cache: str | None = None) -> Policy:
    """A policy from its text. Errors name `source`; `cache` is a file in which to keep the compiled form."""
    key = marshal.dumps((__version__, text), 2)
    try:
        if cache and (kept := state.read(cache)) and kept.startswith(key):
            return Policy.of(marshal.loads(kept[len(key) :]))
    except (OSError, EOFError, ValueError, TypeError):
        pass  # a damaged cache only costs time
    from contextlib import suppress

    from agentgate_hooks.policy.reader import compile_policy

    values = compile_policy(text, source)
    if cache:
        with suppress(OSError):
            state.write(cache, key + marshal.dumps(values))
    return Policy.of(values)
