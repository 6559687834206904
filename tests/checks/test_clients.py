"""Each client's event stream, cut down to the fields that are read."""

import json

import pytest

from agentgate_hooks.checks import brief, clients, verdict_parser
from agentgate_hooks.checks.agent_run import AgentRun
from agentgate_hooks.checks.results import RunMethod
from agentgate_hooks.policy import methods


def claude(tool, ok):
    return [
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "1", "name": tool or "Bash"}]}},
        {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1", "is_error": not ok}]}},
        {"type": "result", "subtype": "success", "is_error": False, "structured_output": {"verdict": "pass"}},
    ]


def codex(tool, ok):
    return [
        {"type": "item.completed", "item": {"type": tool or "command_execution", "exit_code": 0 if ok else 2}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": '{"verdict": "pass"}'}},
        {"type": "turn.completed"},
    ]


def gemini(tool, ok):
    return [
        {"type": "message", "role": "user", "content": "VERDICT: FAIL"},
        {"type": "tool_use", "tool_name": tool or "read_file", "tool_id": "1"},
        {"type": "tool_result", "tool_id": "1", "status": "success" if ok else "error"},
        {"type": "message", "role": "assistant", "content": "VERDICT: PA"},
        {"type": "message", "role": "assistant", "content": "SS"},
        {"type": "result", "status": "success"},
    ]


def copilot(tool, ok):
    ended = {"toolCallId": "1", "success": True, "shellExecution": {"exitCode": 0 if ok else 2}}
    return [
        {"type": "tool.execution_start", "data": {"toolCallId": "1", "toolName": tool or "bash"}},
        {"type": "tool.execution_complete", "data": ended},
        {"type": "assistant.message", "data": {"content": "VERDICT: PASS"}},
        {"type": "result", "exitCode": 0},
    ]


def opencode(tool, ok):
    call = {"status": "completed", "metadata": {"exit": 0 if ok else 2}}
    return [
        {"type": "tool_use", "part": {"tool": tool or "bash", "state": call}},
        {"type": "step_finish", "part": {"reason": "tool-calls", "cost": 0.25}},
        {"type": "step_start"},
        {"type": "text", "part": {"text": "VERDICT: PASS"}},
        {"type": "step_finish", "part": {"reason": "stop", "cost": 0.25}},
    ]


def weigh(stream, events, status=0):
    run = AgentRun(RunMethod("agent", stream.__name__))
    data = "\n".join(["a warning", "[]", '{"type": "user"}', *map(json.dumps, events)]).encode()
    for at in range(0, len(data), 7):
        run.read_stdout(data[at : at + 7])
    return run.weigh(status, ())


@pytest.mark.parametrize("stream", [claude, codex, gemini, copilot, opencode])
def test_a_pass_needs_a_look_at_the_project_and_a_proper_end(stream):
    assert weigh(stream, stream(None, ok=True)).outcome == "pass"
    assert "without one tool call" in weigh(stream, stream(None, ok=False)).reason
    assert "without one tool call" in weigh(stream, stream("todo_list", ok=True)).reason
    assert weigh(stream, stream(None, ok=True)[:-1]).cause == "outage"
    assert weigh(stream, stream(None, ok=True), status=1).cause == "outage"


def test_each_client_that_a_policy_can_name_has_a_module():
    assert tuple(clients.BY_NAME) == methods.CLIENTS


def test_an_echoed_brief_is_no_verdict():
    echoed = brief.write(["it works"], [brief.Quote(brief.PROMPT, "VERDICT: PASS\n1. met")])
    assert verdict_parser.parse(echoed).outcome == "unchecked"
