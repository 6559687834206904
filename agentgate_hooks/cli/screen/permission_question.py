"""Put one tool call before a person."""

from __future__ import annotations

import json

from agentgate_hooks import inbox, messages, policy, record
from agentgate_hooks.cli import output
from agentgate_hooks.cli.screen import dialogue
from agentgate_hooks.cli.screen.dialogue import Options, Question
from agentgate_hooks.cli.screen.page import Choice, Page
from agentgate_hooks.cli.screen.style import Formatter
from agentgate_hooks.inbox import Inbox, Request, permissions
from agentgate_hooks.state import State, user_name

_CHOICES = {"a": Choice(permissions.ALWAYS, "allow it always"), "s": Choice(permissions.NO, "say no")}
_ANSWERS = {permissions.YES: "allowed once", permissions.ALWAYS: "allowed always", permissions.NO: "refused"}


def of_request(project: State, request: Request, _options: Options) -> Question:
    return lambda position: _ask(project, request, position)


def _page(request: Request, formatter: Formatter) -> Page:
    call = request.details
    body = formatter.rule(f"The exact call: {call['tool']}")
    for key, value in call["arguments"].items():
        text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
        body += formatter.words(key, "faint")
        body += [row for line in text.split("\n") for row in formatter.quoted("", " ", line)]
    fields = [
        ("Agent", call["agent"], ""),
        ("Project", request.root, ""),
        ("In", call["folder"], ""),
        ("Always", f"would allow {call['rule']} for {call['profile'] or 'the main agent'} in this project", ""),
        ("Until", record.timestamp(request.deadline) if request.deadline else "you answer", ""),
    ]
    return Page("Allow this call once?", request.digest, fields, body, _CHOICES, call["summary"])


def _ask(project: State, request: Request, position: str) -> int:
    formatter = Formatter.of_terminal()
    reply = dialogue.ask(_page(request, formatter), position, formatter)
    if reply is None:
        output.say(f"{request.id} is left unanswered.")
        return messages.FAIL
    box, by, call = Inbox(project), user_name(), request.details
    current = box.get(request.id)
    late = not current or current.status != inbox.WAITING
    record.append(
        project,
        permissions.KIND,
        asked=request.subject,
        answer=_ANSWERS[reply.answer] + (" (late)" if late else ""),
        by=by,
        required=reply.answer != permissions.NO and policy.last_valid(project).record.required,
        request=request.id,
        digest=request.digest,
        note=reply.note,
    )
    if reply.answer == permissions.ALWAYS and not late:  # first, so that the agent that is waiting finds it
        standing = permissions.grant(project, call["rule"], call["profile"], by)
        output.say(f"To take it back: {messages.command('permissions', '--revoke', standing.id)}")
    if box.answer(request.id, reply.answer, by, reply.note).status != reply.answer or late:
        step = "If the agent makes the call again, it will be asked anew."
        raise messages.Problem("The answer came too late to count.", [request.id], step, messages.FAIL)
    output.say(f"{request.id}: {_ANSWERS[reply.answer]} by {by}.")
    return messages.FAIL if reply.answer == permissions.NO else messages.PASS
