"""Every key of the policy, as a JSON Schema. The reader and editors follow this one definition."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from agentgate_hooks.policy import durations, methods, model, sizes

Schema = dict[str, Any]
VARIABLE_NAME = r"^[A-Za-z_][A-Za-z0-9_]*$"
NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"
_WRITTEN_AS: dict[str, Callable[[Any], object]] = {
    "agentgate-duration": durations.format_duration,
    "agentgate-size": sizes.format_size,
}


def _text(description: str, **more: object) -> Schema:
    return {"description": description, "type": "string", "minLength": 1, **more}


def _choice(description: str, *choices: str) -> Schema:
    return {"description": description, "type": "string", "enum": list(choices)}


def _flag(description: str) -> Schema:
    return {"description": description, "type": "boolean"}


def _integer(description: str, minimum: int, maximum: int) -> Schema:
    return {"description": description, "type": "integer", "minimum": minimum, "maximum": maximum}


def _duration(description: str) -> Schema:
    return _text(description, format="agentgate-duration", pattern=durations.PATTERN)


def _list(description: str, form: str = "") -> Schema:
    item = {"type": "string", "minLength": 1, **({"format": f"agentgate-{form}"} if form else {})}
    return {"description": description, "type": ["array", "string"], "items": item}


def _section(description: str, defaults: type, keys: dict[str, Schema], one_of: tuple[str, ...] = ()) -> Schema:
    for key, schema in keys.items():
        default = getattr(defaults, key, None)
        if isinstance(default, (str, int)) and default != "":
            written = _WRITTEN_AS.get(schema.get("format", ""))
            schema["default"] = written(default) if written else default
    section = {"description": description, "type": "object", "properties": keys, "additionalProperties": False}
    return {**section, "oneOf": [{"required": [key]} for key in one_of]} if one_of else section


def _named(description: str, each: Schema, names: str = NAME) -> Schema:
    return {
        "description": description,
        "type": "object",
        "propertyNames": {"pattern": names},
        "additionalProperties": each,
    }


def _rules() -> dict[str, Schema]:
    return {
        "allow": _list("Calls that agentgate does not ask about.", "rule"),
        "ask": _list("Calls that need a person's yes.", "rule"),
        "deny": _list("Calls that are always refused.", "rule"),
        "default": _choice("What happens to a call that no rule names.", "allow", "ask"),
    }


_SIGNER = _section(
    "Someone who signs.",
    model.Signer,
    {
        "keys": _list("OpenSSH public keys.", "key"),
        "github": _text("GitHub login."),
        "email": _text("The address on their commits."),
    },
)
_CHECK = _section(
    "One checker.",
    model.Check,
    {
        "run": _text("A shell command, run at the project's root or in `cwd`."),
        "agent": _choice("An agent client that agentgate starts as the reviewer.", *methods.CLIENTS),
        "model": _text("The model for `agent`. Default: the client's own."),
        "subagent": _text("The name of a harness's subagent."),
        "external": _flag("Reported through begin and end, or the Python API."),
        "verdict": _choice("Whether the verdict is written text or the exit status.", "text", model.EXIT_CODE),
        "may_change": _list("Files that the check may rewrite.", "pattern"),
        "uses": _list("The checker's own files. Default: the files that `run` executes.", "pattern"),
        "criteria": _text("A file with a numbered list of criteria.", format="agentgate-path"),
        "timeout": _duration("How long the checker may run."),
        "read_only": _flag("Mount the project read-only while the checker runs."),
        "over_limit": _choice("What to do with too many untracked files.", "refuse", "run"),
        "forbid_new": _list("New files that void the verdict. Default: those that test runners load.", "pattern"),
        "waivable": _flag("Whether an Agentgate-Waive line can stand in for a pass."),
        "cwd": _text("The folder in which `run` starts.", format="agentgate-path"),
        "env": _named("Variables for `run`.", {"type": "string"}, VARIABLE_NAME),
        "paths": _list("The files that the check reads. Its pass is for these alone. Default: all.", "pattern"),
        "tests": _list("Its test files. Default: found by convention.", "pattern"),
        "report": _text("A JUnit file that `run` writes, from `cwd`; may be a glob.", format="agentgate-path"),
        "dependencies": _list("Ignored files that a pass may rest on, such as generated code.", "pattern"),
    },
    one_of=tuple(method.name for method in methods.DECLARABLE),
)
_GATE = _section(
    "What some paths, or a costly command, need.",
    model.Gate,
    {
        "paths": _list("The files whose change this gate judges.", "pattern"),
        "inputs": _list("The files that a costly command reads.", "path"),
        "checks": _list("Checks that must pass, in order."),
        "approvals": _integer("How many different people must approve.", 0, 100),
        "from": _list("Who may approve: people, groups, @org/team or codeowners. Default: all people."),
        "survives": _choice("Whether a yes lasts through the base's edits to its files.", "exact", model.CLEAN_REBASE),
        "independent": _flag("Whether the change's authors are barred from approving it."),
        "expires": _duration("How long an approval lasts. 4h by default for a gate with inputs."),
        "timeout": _duration("How long a request waits for an answer."),
        "at": _choice("Where the gate starts to be enforced.", "commit", "push", "merge"),
        "deny": _flag("No commit may touch these paths."),
        "except_authors": _list("GitHub logins whose pull requests this gate lets through."),
    },
    one_of=("paths", "inputs"),
)
_DONE = {
    "mode": _choice("Whether the agent is sent back, or only the person is told.", "enforce", "advise"),
    "rounds": _integer("How often the agent may be sent back for one prompt.", 0, 5),
    "max_time": _duration("A check that last took longer is left for the push."),
}
_GUARD = {
    "refuse": _choice("When the commands that can lose work are refused.", "on-loss", "always"),
    "shared_tree": _flag("Whether several agents share one working tree."),
}
_CHECKPOINTS = {
    "enabled": _flag("Whether checkpoints are taken. `checkpoints: false` is short for this."),
    "keep": _duration("How long a change can be taken back."),
    "max_size": _text("How much disk a project's checkpoints may use.", format="agentgate-size", pattern=sizes.PATTERN),
}
_PERMISSIONS = {
    **_rules(),
    "timeout": _duration("How long a request waits for an answer."),
    "profiles": _named("More rules for a subagent, by its name.", _section("A profile.", model.Rules, _rules())),
}
_RECORD = {
    "required": _flag("Whether checks, gates and items stop when the record cannot be written."),
    "arguments": _flag("Whether the arguments of tool calls and checks are recorded. They may hold secrets."),
}
_ITEMS = {
    "plan": _text("The command that writes an item's criteria."),
    "build": _text("The command that does the work."),
    "lead": _text("The command that may send a stuck item back once."),
    "integrate": _text("The command that a trial merge onto the base must pass."),
    "tries": _integer("How often the builder may try.", 1, 5),
    "budget": {"description": "US dollars for one item.", "type": "number", "minimum": 0.01, "maximum": 1_000_000},
}
POLICY: Schema = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": "agentgate policy",
    **_section(
        "The contents of .agentgate/policy.yaml.",
        model.Policy,
        {
            "version": _integer("The version of this format.", 1, 1),
            "mode": _choice("Whether a person is there to answer.", "ordinary", "attended", "unattended"),
            "setup": _text("A shell command that prepares a new scratch checkout."),
            "people": _named("People who may approve.", _SIGNER),
            "groups": _named("Sets of approvers, by name.", _list("People, and GitHub teams as @org/team.")),
            "agents": _named("Agents that may sign verdicts. They never count as people.", _SIGNER),
            "checks": _named("Checkers, by name.", _CHECK),
            "gates": _named("Gates, by name.", _GATE),
            "done": _section("The end of an agent's turn.", model.Done, _DONE),
            "guard": _section("The guard on git commands.", model.Guard, _GUARD),
            "checkpoints": {
                **_section("The copies of work behind `agentgate undo`.", model.Checkpoints, _CHECKPOINTS),
                "type": ["object", "boolean"],
            },
            "permissions": _section("Which tool calls need a yes.", model.Permissions, _PERMISSIONS),
            "record": _section("The record.", model.Record, _RECORD),
            "items": _section("The commands behind `agentgate run`.", model.Items, _ITEMS),
        },
    ),
}
