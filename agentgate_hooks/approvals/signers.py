"""Find whom a key or a login belongs to, and whether they are an author of the work."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from agentgate_hooks.approvals.statement import Signed
from agentgate_hooks.policy import Policy, Signer
from agentgate_hooks.signing import signatures

ANYONE = Signer(name="someone", keys=[signatures.UNSIGNED.key])
"""Whoever answers at a terminal, without a key, while the policy lists nobody."""


def people(rules: Policy) -> Mapping[str, Signer]:
    """Return those whose answers count."""
    return {ANYONE.name: ANYONE} if rules.lists_nobody else rules.people


def owner(listed: Mapping[str, Signer], key: str) -> Signer | None:
    return next((signer for signer in listed.values() if key in signer.keys), None)


def with_login(listed: Mapping[str, Signer], login: str) -> Signer | None:
    return next(
        (signer for signer in listed.values() if login and (signer.github or "").lower() == login.lower()), None
    )


def faults(rules: Policy, files: Sequence[Signed]) -> list[str]:
    """Return, for each statement, why no listed person or agent signed it, or an empty string if one did."""
    keys = {key for signer in (*rules.people.values(), *rules.agents.values()) for key in signer.keys}
    known = [(signed.statement.canonical(), signed.signature) for signed in files if signed.signature.key in keys]
    checked = iter(signatures.faults(known))
    return [next(checked) if signed.signature.key in keys else _unknown_key(rules, signed) for signed in files]


def _unknown_key(rules: Policy, signed: Signed) -> str:
    if signed.signature != signatures.UNSIGNED:
        return "its key is not in the policy that judges this change"
    return "" if rules.lists_nobody else "it is not signed, and the policy lists people who sign"


def took_part(signer: Signer, authors: Iterable[str]) -> bool:
    """Return whether any of these `Name <address>` lines is this signer's. With no `email`, a similar name counts."""
    names = {name.casefold() for name in (signer.name, signer.github) if name}
    for author in authors:
        name, _, address = author.casefold().rstrip("> ").rpartition("<")
        private = re.fullmatch(r"(?:\d+\+)?(.+)@users\.noreply\.github\.com", address)
        if name.strip() in names or (private and private[1] in names):
            return True
        if signer.email and address.strip() == signer.email.casefold():
            return True
        mailbox = address.strip().partition("@")[0]
        if not signer.email and names & {mailbox, *re.split(r"[\s.+_]+", f"{name} {mailbox}")}:
            return True
    return False
