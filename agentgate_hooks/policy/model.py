"""The policy's sections and their defaults. Durations are seconds.

These are plain classes because importing dataclasses or typing would cost a hook call a third of its time.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

EXIT_CODE = "exit-code"

CODE_OWNERS = "code owners"
"""Stands for `codeowners` among a gate's approvers. No person can have this name."""
CLEAN_REBASE = "clean-rebase"


def is_team(approver: str) -> bool:
    """Return whether an approver is a GitHub team, `@org/team`."""
    return approver.startswith("@") and "/" in approver


class Section:
    def __init__(self, **values: object) -> None:
        self.__dict__.update(values)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class Signer(Section):
    """A person or an agent."""

    name: str
    keys: Sequence[str] = ()
    """Each is `TYPE BASE64`, without its comment."""
    github: str | None = None
    email: str | None = None


class Check(Section):
    name: str
    run: str | None = None
    agent: str | None = None
    model: str | None = None
    subagent: str | None = None
    external: bool = False
    verdict: str = "text"
    may_change: Sequence[str] = ()
    uses: Sequence[str] | None = None
    criteria: str | None = None
    timeout: float = 30 * 60
    read_only: bool = False
    over_limit: str = "refuse"
    forbid_new: Sequence[str] | None = None
    waivable: bool = False
    cwd: str = ""
    env: Mapping[str, str] = {}
    paths: Sequence[str] = ()
    """What it reads; empty stands for everything."""
    tests: Sequence[str] | None = None
    report: str | None = None
    dependencies: Sequence[str] = ()

    @property
    def by_exit_code(self) -> bool:
        """Whether its exit status is its verdict. Any other check is a reviewer's."""
        return self.verdict == EXIT_CODE


class Gate(Section):
    name: str
    paths: Sequence[str] = ()
    inputs: Sequence[str] = ()
    checks: Sequence[str] = ()
    approvals: int = 0
    approvers: Sequence[str] | None = None
    """The key `from`, with groups spelt out: people, teams and CODE_OWNERS. None stands for all people."""
    survives: str = "exact"
    independent: bool = False
    expires: float = 7 * 24 * 3600
    timeout: float = 5 * 60
    at: str = "merge"
    deny: bool = False
    except_authors: Sequence[str] = ()

    @property
    def asks_code_owners(self) -> bool:
        return CODE_OWNERS in (self.approvers or ())


class Guard(Section):
    refuse: str = "on-loss"
    shared_tree: bool = False


class Done(Section):
    mode: str = "enforce"
    rounds: int = 2
    max_time: float = 2 * 60


class Checkpoints(Section):
    enabled: bool = True
    keep: float = 7 * 24 * 3600
    max_size: int = 2 * 2**30


class Rules(Section):
    """Permission rules, each `Tool` or `Tool(pattern)`."""

    allow: Sequence[str] = ()
    ask: Sequence[str] = ()
    deny: Sequence[str] = ()
    default: str | None = None


class Permissions(Rules):
    default: str = "allow"
    timeout: float = 15 * 60
    profiles: Mapping[str, Rules] = {}
    translations: Mapping[str, tuple[str, bool]] = {}
    """The same as the policy's."""


class Record(Section):
    required: bool = True
    arguments: bool = False


class Items(Section):
    plan: str | None = None
    build: str | None = None
    lead: str | None = None
    integrate: str | None = None
    tries: int = 3
    budget: float | None = None


class Policy(Section):
    version: int = 1
    mode: str = "ordinary"
    setup: str | None = None
    people: Mapping[str, Signer] = {}
    groups: Mapping[str, Sequence[str]] = {}
    default_approvers: Sequence[str] | None = None
    """Where no people are listed, the teams and code owners that the gates name. They stand for "all people"."""
    agents: Mapping[str, Signer] = {}
    checks: Mapping[str, Check] = {}
    gates: Mapping[str, Gate] = {}
    done: Done = Done()
    guard: Guard = Guard()
    checkpoints: Checkpoints = Checkpoints()
    permissions: Permissions | None = None
    record: Record = Record()
    items: Items = Items()
    translations: Mapping[str, tuple[str, bool]] = {}
    """Each path pattern's regular expression, so that patterns.matcher need not import pathspec."""

    @property
    def lists_nobody(self) -> bool:
        """Whether the policy names no person, team or code owner, so that an answer needs no key."""
        return not self.people and not self.default_approvers

    @staticmethod
    def of(values: dict[str, Any]) -> Policy:
        """Build a policy from the values that the reader compiled."""
        sections = dict(values)
        for key, kind in (("people", Signer), ("agents", Signer), ("checks", Check), ("gates", Gate)):
            sections[key] = {name: kind(name=name, **given) for name, given in values.get(key, {}).items()}
        for key, single in (
            ("done", Done),
            ("guard", Guard),
            ("checkpoints", Checkpoints),
            ("record", Record),
            ("items", Items),
        ):
            sections[key] = single(**values.get(key, {}))
        if permissions := values.get("permissions"):
            profiles = {name: Rules(**given) for name, given in permissions.get("profiles", {}).items()}
            sections["permissions"] = Permissions(
                **{**permissions, "profiles": profiles}, translations=values.get("translations", {})
            )
        else:
            sections["permissions"] = None
        return Policy(**sections)
