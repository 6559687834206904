"""Events in the form that each harness sends them, put to the real hook."""

import json

import pytest


class Agent:
    """Claude Code. The others differ where they say so."""

    name = "claude"
    shell_tool, edit_tool, path_key = "Bash", "Edit", "file_path"
    checker = {"agent_id": "a1", "agent_type": "checker"}

    def __init__(self, repo):
        self.repo = repo

    def payload(self, event, fields):
        return {"session_id": "s", "hook_event_name": event, "permission_mode": "default", **fields}, []

    def send(self, event, **fields):
        payload, arguments = self.payload(event, {"cwd": str(self.repo.path), **fields})
        ran = self.repo.agentgate("hook", self.name, *arguments, stdin=json.dumps(payload))
        assert ran.code == 0
        assert '"allow"' not in ran.out
        self.said = ran.err
        assert ran.out or self.name != "cursor"
        return json.loads(ran.out or "{}") or None

    def call(self, tool, arguments, **fields):
        """The reason for a refusal, or None."""
        reply = self.send("PreToolUse", tool_name=tool, tool_input=arguments, **fields)
        return reply and self.reason(reply)

    def reason(self, reply):
        inner = reply["hookSpecificOutput"]
        assert list(reply) == ["hookSpecificOutput"]
        assert (inner["hookEventName"], inner["permissionDecision"]) == ("PreToolUse", "deny")
        return inner["permissionDecisionReason"]

    def shell(self, command, **fields):
        return self.call(self.shell_tool, {"command": command, "description": "to finish the job"}, **fields)

    def edit(self, path, **fields):
        return self.call(self.edit_tool, {self.path_key: str(self.repo.path / path)}, **fields)

    def start(self):
        return json.dumps(self.send("SubagentStart", **self.checker))

    def stop(self, message):
        """All that the parent is told, at the stop and after it."""
        at_stop = self.send("SubagentStop", last_assistant_message=message, **self.checker)
        response = {"status": "completed", "agentId": "a1", "content": [{"type": "text", "text": message}]}
        response["agentType"] = "checker"
        return json.dumps([at_stop, self.send("PostToolUse", tool_name="Agent", tool_input={}, tool_response=response)])


class Codex(Agent):
    name = "codex"

    def stop(self, message):
        self.send("SubagentStop", last_assistant_message=message, **self.checker)
        return json.dumps(self.send("PostToolUse", tool_name="multi_agent_v1wait_agent", tool_response="{}"))

    def edit(self, path, **fields):
        return self.call("apply_patch", {"command": f"*** Begin Patch\n*** Update File: {path}\n+x\n"}, **fields)


class Gemini(Agent):
    name = "gemini"
    shell_tool, edit_tool = "run_shell_command", "replace"
    checker = {}
    invoke = {"tool_name": "invoke_agent", "tool_input": {"agent_name": "checker", "prompt": "look"}}

    def payload(self, event, fields):
        names = {"PreToolUse": "BeforeTool", "Stop": "AfterAgent", "UserPromptSubmit": "BeforeAgent"}
        return {"session_id": "s", "timestamp": "t", "hook_event_name": names.get(event, event), **fields}, []

    def reason(self, reply):
        assert reply["decision"] == "deny"
        return reply["reason"]

    def start(self):
        return json.dumps(self.send("BeforeTool", **self.invoke))

    def stop(self, message, ending="GOAL"):
        self.call("complete_task", {"result": message})
        text = f"Subagent 'checker' finished.\nTermination Reason: {ending}\nResult:\n{message}"
        return json.dumps(self.send("AfterTool", tool_response={"llmContent": [{"text": text}]}, **self.invoke))


class Copilot(Agent):
    name = "copilot"
    shell_tool, edit_tool, path_key = "bash", "edit", "path"

    def payload(self, event, fields):
        keys = {"tool_name": "toolName", "tool_input": "toolArgs", "agent_id": "agentId", "agent_type": "agentType"}
        keys["last_assistant_message"] = "response"
        renamed = {keys.get(key, key): value for key, value in fields.items()}
        name = "agentStop" if event == "Stop" else event[0].lower() + event[1:]
        return {"sessionId": "s", "timestamp": 1, **renamed}, [name]

    def reason(self, reply):
        assert reply["permissionDecision"] == "deny"
        return reply["permissionDecisionReason"]


class CopilotReadingClaudesSettings(Agent):
    path_key = "path"

    def payload(self, event, fields):
        return {"session_id": "s", "timestamp": "t", "hook_event_name": event, **fields}, []


class Cursor(Agent):
    name = "cursor"
    shell_tool, edit_tool = "Shell", "Write"
    checker = {"conversation_id": "child"}

    def payload(self, event, fields):
        name = event[0].lower() + event[1:]
        if fields.get("tool_name") == "Shell":
            del fields["tool_name"]
            name, fields["command"] = "beforeShellExecution", fields.pop("tool_input")["command"]
        return {"conversation_id": "s", "cursor_version": "3", "hook_event_name": name, **fields}, []

    def reason(self, reply):
        assert reply["permission"] == "deny"
        return reply["agent_message"]

    def start(self):
        return json.dumps(self.send("SubagentStart", subagent_id="a1", subagent_type="checker"))

    def stop(self, message, **fields):
        self.send("SubagentStop", subagent_type="checker", status="completed", summary=message, **fields)
        return json.dumps(self.send("PostToolUse", tool_name="Task", tool_input={}))


class VSCode(Agent):
    name = "copilot"
    shell_tool, edit_tool, path_key = "run_in_terminal", "replace_string_in_file", "filePath"

    def payload(self, event, fields):
        common = {"session_id": "s", "timestamp": "t", "hook_event_name": event, "tool_use_id": "t1"}
        return {**common, **fields}, [event[0].lower() + event[1:]]


class VSCodeReadingClaudesSettings(VSCode):
    name = "claude"


KINDS = {kind.__name__: kind for kind in (Agent, Codex, Gemini, Copilot, CopilotReadingClaudesSettings, Cursor)}


@pytest.fixture(params=KINDS)
def agent(request, repo):
    return KINDS[request.param](repo)


@pytest.fixture
def claude(repo):
    return Agent(repo)


@pytest.fixture
def gemini(repo):
    return Gemini(repo)


@pytest.fixture
def cursor(repo):
    return Cursor(repo)


@pytest.fixture
def twins(repo):
    """Copilot, which delivers each event through its own settings and through Claude Code's."""
    return Copilot(repo), CopilotReadingClaudesSettings(repo)
