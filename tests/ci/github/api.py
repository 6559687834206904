"""A stand-in for GitHub's API on loopback, which also serves a repository to git."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from agentgate_hooks.ci.credentials import Token

TOKEN = "ghs_made_up_for_these_tests"
BASIC = Token(TOKEN, "x-access-token").basic
REPOSITORY = "shop/till"
PREFIX = f"/repos/{REPOSITORY}/"


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    body: object
    authorization: str | None


class Reply(NamedTuple):
    status: int
    body: object = None
    headers: dict = {}


REFUSED = Reply(403, {"message": "Resource not accessible by integration"})
BROKEN = Reply(500, {"message": "Server Error"}, {"Retry-After": "0"})


class Api:
    """`data` is what each path holds. `faults` are replies that come first: a list is used up, a single one stays."""

    def __init__(self):
        self.data, self.faults, self.requests = {}, {}, []
        self.basic = BASIC
        self.writable, self.editor, self.git_root = True, None, None
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.api = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def sent(self, method):
        return [request for request in self.requests if request.method == method and request.path != "/graphql"]

    def answer(self, request):
        self.requests.append(request)
        key = request.path.removeprefix(PREFIX)
        if fault := self.faults.get(key):
            return fault if isinstance(fault, Reply) else fault.pop(0)
        if key == "/graphql":
            return Reply(200, {"data": {"node": {"editor": self.editor and {"login": self.editor}}}})
        if request.method != "GET":
            return Reply(201 if request.method == "POST" else 200, {"id": 4}) if self.writable else REFUSED
        if key not in self.data:
            return Reply(404, {"message": "Not Found"})
        value = self.data[key]() if callable(self.data[key]) else self.data[key]
        return self._page(request, value) if isinstance(value, list) else Reply(200, value)

    def _page(self, request, rows):
        size, page = min(100, int(request.query.get("per_page", 30))), int(request.query.get("page", 1))
        more = f"{self.url}{request.path}?{urlencode({**request.query, 'page': page + 1})}"
        link = {"Link": f'<{self.url}/first>; rel="first", <{more}>; rel="next"'} if rows[page * size :] else {}
        return Reply(200, rows[(page - 1) * size : page * size], link)


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        address, data = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if ".git/" in address.path:
            reply = self._git(address, data)
        else:
            asked = (address.path, dict(parse_qsl(address.query)), json.loads(data) if data else None)
            reply = self.server.api.answer(Request(self.command, *asked, self.headers["Authorization"]))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = _serve

    def _git(self, address, data):
        if self.headers.get_all("Authorization") != [f"basic {self.server.api.basic}"]:
            return Reply(403)
        variables = {
            "GIT_PROJECT_ROOT": str(self.server.api.git_root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        output = subprocess.check_output(["git", "http-backend"], input=data, env={**os.environ, **variables})
        head, _, body = output.partition(b"\r\n\r\n")
        return Reply(200, body, dict(line.split(": ", 1) for line in head.decode().split("\r\n")))

    def log_message(self, *_):
        pass
