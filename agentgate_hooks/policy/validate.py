"""The rules that tie one part of a policy to another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from agentgate_hooks.policy import methods
from agentgate_hooks.policy.model import EXIT_CODE

Error = tuple[tuple[str, ...], str]


def nearest(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that suggests the valid name closest to a wrong one."""
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), list(valid), n=1, cutoff=0)
    return f"The nearest valid name is `{close[0]}`." if close else "None is defined."


def errors(policy: dict[str, Any]) -> Iterator[Error]:
    """Yield each key that contradicts the rest, with the complaint. Names are respelt as they were defined."""
    for name, check in policy.get("checks", {}).items():
        yield from _check_errors(("checks", name), check)
    for name, gate in policy.get("gates", {}).items():
        yield from _gate_errors(("gates", name), gate, policy)
    yield from _signer_errors(policy)


def _check_errors(key: tuple[str, ...], check: dict[str, Any]) -> Iterator[Error]:
    declared = [method for method in methods.DECLARABLE if check.get(method.name)]
    if len(declared) != 1:
        yield key, "needs exactly one of `run`, `agent`, `subagent` and `external: true`"
        return
    (method,), by_exit_code = declared, check.get("verdict") == EXIT_CODE
    for name in check:
        takers = [f"`{other.name}`" for other in methods.DECLARABLE if name in other.keys]
        if check[name] and takers and name not in method.keys:
            yield (*key, name), f"works only with {' or '.join(takers)}"
    if check.get("model", "").startswith("-"):
        yield (*key, "model"), "must be a model's name, not an option"
    for name in ("tests", "report"):
        if name in check and not (method == methods.RUN and by_exit_code):
            yield (*key, name), "works only with `run` and `verdict: exit-code`"
    if by_exit_code and not method.has_exit_code:
        yield (*key, "verdict"), f"cannot be exit-code: with `{method.name}`, the verdict is what the reviewer answers"
    if by_exit_code and "criteria" in check:
        yield (*key, "criteria"), "cannot be answered by an exit code; remove it or `verdict: exit-code`"


def _gate_errors(key: tuple[str, ...], gate: dict[str, Any], policy: dict[str, Any]) -> Iterator[Error]:
    if key[-1].lower() == "policy":
        yield key, "has the name of the built-in gate; choose another"
    if ("paths" in gate) == ("inputs" in gate) or not (gate.get("paths") or gate.get("inputs")):
        yield key, "needs exactly one of `paths` and `inputs`, with at least one entry"
    if gate.get("deny") and ("inputs" in gate or gate.get("approvals") or gate.get("checks")):
        yield (*key, "deny"), "cannot be opened, so it takes `paths` and no approvals or checks"
    if "survives" in gate and "inputs" in gate:
        yield (*key, "survives"), "works only with `paths`"
    known = {name.lower(): name for name in policy.get("checks", {})}
    for at, name in enumerate(gate.get("checks", ())):
        if name.lower() not in known:
            yield (*key, "checks"), f"names `{name}`, which is not in `checks`. {nearest(name, known)[:-1]}"
        gate["checks"][at] = known[name.lower()]


def _signer_errors(policy: dict[str, Any]) -> Iterator[Error]:
    """Report a key or login under two names: one signer could count twice, or an agent as a person."""
    owners: dict[str, str] = {}
    for section in ("people", "agents"):
        for name, signer in policy.get(section, {}).items():
            identities = [("name", f"name {name.lower()}"), *(("key", key) for key in signer.get("keys", ()))]
            if "github" in signer:
                signer["github"] = signer["github"].removeprefix("@")
                identities.append(("GitHub login", f"login {signer['github'].lower()}"))
            for what, identity in identities:
                if (owner := owners.setdefault(identity, f"{section}.{name}")) != f"{section}.{name}":
                    yield (section, name), f"has the same {what} as `{owner}`"
