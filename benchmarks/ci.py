"""`agentgate ci` without checks, against `verify` and the same requests made alone; and the action's install."""

import json
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.measure import LARGE, SMALL, Command

CHECKOUT = Path(__file__).parent.parent
POLICY = "people: {ana: {github: ana-gh}}\ngates: {code: {paths: ['*.c'], approvals: 1}}\n"
REQUESTS = """
import sys, urllib3
pool = urllib3.PoolManager()
for path in ("pulls", "reviews", "timeline"):
    pool.request("GET", f"{sys.argv[1]}/{path}")
pool.request("POST", sys.argv[1], json={})
"""


class _Api(BaseHTTPRequestHandler):
    def _answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.end_headers()
        name = self.path.partition("?")[0].rpartition("/")[2]
        self.wfile.write(json.dumps(self.server.lists.get(name, [])).encode())

    do_GET = do_POST = _answer

    def log_message(self, *_):
        pass


def _pull_request(bench, files, server):
    """The repository, and the variables of a job for an approved change of two files."""
    path = bench.repository(files)
    (path / ".agentgate").mkdir()
    (path / ".agentgate" / "policy.yaml").write_text(POLICY)
    base, head = bench.sh(
        r"""
        git add -f .agentgate; git commit -qm policy; git checkout -qB pull-request
        for name in $(git ls-files '*.c' | sed -n '7p;$p'); do echo '/* edit */' >> "$name"; done
        git commit -qam work; git remote add origin "$PWD"; git rev-parse main HEAD
        """,
        path,
    ).split()
    bench.settle(path)
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    reviews = [{"user": {"login": "ana-gh"}, "state": "APPROVED", "commit_id": head, "submitted_at": now}]
    pull = {"number": 1, "user": {"login": "dev"}, "head": {"sha": head}, "base": {"sha": base, "ref": "main"}}
    server.lists = {"reviews": reviews, "pulls": [pull]}
    (bench.folder / "event.json").write_text(json.dumps({"pull_request": pull}))
    return path, {
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_EVENT_PATH": str(bench.folder / "event.json"),
        "GITHUB_REPOSITORY": "shop/till",
        "GITHUB_API_URL": f"http://127.0.0.1:{server.server_port}",
        "GITHUB_TOKEN": "made-up-token",
        "GITHUB_OUTPUT": str(bench.folder / "outputs"),
        "GITHUB_STEP_SUMMARY": str(bench.folder / "summary"),
    }


def _judging(bench, files, server):
    path, variables = _pull_request(bench, files, server)
    python = str(Path(shutil.which("agentgate")).with_name("python"))
    ours, verify, fetch, requests, start = bench.time(
        Command(["agentgate", "ci"], path, env=variables),
        Command(["agentgate", "verify", "--head", "HEAD"], path, code=1),
        Command(["git", "fetch", "-q", "origin", "main"], path),
        Command([python, "-c", REQUESTS, variables["GITHUB_API_URL"]], path),
        Command([python, "-c", ""], path),
    )
    peer = verify._replace(ms=verify.ms + fetch.ms + requests.ms - start.ms)
    bench.ratio(f"ci, {files:,} files", ours, peer, "verify, one fetch and four requests", most=1)
    bench.sh("git remote remove origin", path)


def _installing(bench):
    wheels, temp = bench.folder / "wheels", bench.folder / "runner"
    temp.mkdir()
    wanted = ["--only-binary", ":all:", "--no-deps", "-r", CHECKOUT / "action" / "requirements.txt"]
    subprocess.run([sys.executable, "-m", "pip", "download", "-d", wheels, *wanted], check=True, capture_output=True)
    variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": wheels, "RUNNER_TEMP": temp, "GITHUB_OUTPUT": temp / "outputs"}
    (install,) = bench.time(Command(["bash", CHECKOUT / "action" / "install.sh"], temp, env=variables), runs=5, warm=1)
    size = sum(wheel.stat().st_size for wheel in wheels.iterdir()) / 2**20
    bench.figure("the action's install", install.ms / 1000, f"s, from a folder of wheels ({size:.1f} MB to download)")


def run(bench):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Api) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for files in (SMALL, LARGE):
            _judging(bench, files, server)
        server.shutdown()
    _installing(bench)
