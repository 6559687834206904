"""Run a client against a scripted model on loopback. This file is started inside the network namespace.

    scripted_model.py PLAN.json REQUESTS.json [MORE ARGUMENTS...]

The plan names the client's `argv` and holds two queues of turns, `parent` and `checker`. A turn is a text, or a tool's
name and arguments. In Codex, the command ADVICE stands for the one that the last tool result advised.
Every request is saved with whose it was, which shows what each model was told.
"""

import itertools
import json
import re
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8765
CHECKER_MARK = "You check work that someone else did"
ADVICE = "<the advised command>"
OUTAGE = "<an error, from now on>"
numbers = itertools.count(1)


def anthropic(tool, given):
    block = {"type": "tool_use", "id": f"toolu_{next(numbers)}", "name": tool, "input": {}}
    delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    if tool is None:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": given}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{next(numbers)}", "type": "message", "role": "assistant", "model": "m", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(tool, given):
    item = {"type": "function_call", "call_id": f"call_{next(numbers)}", "name": tool, "arguments": json.dumps(given)}
    if tool is None:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": given}]}
    elif tool == "apply_patch":
        item = {"type": "custom_tool_call", "call_id": item["call_id"], "name": tool, "input": given}
    elif tool.endswith("_agent"):
        item["namespace"] = "multi_agent_v1"
    response = {"id": f"resp_{next(numbers)}", "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [
        {"type": "response.created", "response": {"id": response["id"]}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini(tool, given):
    part = {"functionCall": {"name": tool, "args": given}} if tool else {"text": given}
    candidate = {"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 1, "totalTokenCount": 2}}]


def chat(tool, given):
    function = {"name": tool, "arguments": json.dumps(given)}
    call = {"index": 0, "id": f"call_{next(numbers)}", "type": "function", "function": function}
    chunk = {"id": f"chat_{next(numbers)}", "object": "chat.completion.chunk", "model": "m", "created": 1}
    delta = {"role": "assistant", **({"tool_calls": [call]} if tool else {"content": given})}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta}]},
        {
            **chunk,
            "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"}],
            "usage": usage,
        },
        "[DONE]",
    ]


PROTOCOLS = {"/v1/messages": anthropic, "/v1/responses": responses, ":streamGenerateContent": gemini, "/chat/": chat}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        speak = next((speak for path, speak in PROTOCOLS.items() if path in self.path), None)
        if speak is None:
            return self.send_error(404)
        turn = "done"
        if json.loads(body).get("tools"):
            whose = "checker" if CHECKER_MARK in body else "parent"
            self.server.requests.append([whose, body])
            queue = self.server.plan[whose]
            if queue[:1] == [OUTAGE]:
                return self.send_error(400, "usage limit reached")
            turn = queue.pop(0) if queue else turn
        tool, given = (None, turn) if isinstance(turn, str) else turn
        if tool == "wait_agent":
            given = {**given, "targets": re.findall(r'agent_id\\":\\"([\w-]+)', body)[-1:]}
        if tool == "exec_command" and given["cmd"] == ADVICE:
            advised = re.search(r"agentgate (check|request|snapshot)\b.*", json.loads(body)["input"][-1]["output"])
            given = {**given, "cmd": advised[0].split(". Command: ")[0]}  # Codex adds the refused command
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in speak(tool, given):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass


def main():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("This runs only in a network namespace that has nothing but loopback.")
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.plan, server.requests = json.loads(Path(sys.argv[1]).read_text()), []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        return subprocess.run(server.plan["argv"] + sys.argv[3:], stdin=subprocess.DEVNULL, timeout=150).returncode
    finally:
        Path(sys.argv[2]).write_text(json.dumps(server.requests))


if __name__ == "__main__":
    sys.exit(main())
