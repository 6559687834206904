"""The real action.yml, run by act with no Docker, in a network namespace that has only loopback."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from agentgate_hooks.install import workflow
from tests import people, reviewer
from tests.ci.github.api import TOKEN
from tests.ci.github.hub import PAY
from tests.clients import scripted_model
from tests.clients.conftest import Claude
from tests.project import CHECKOUT, Project
from tests.tools import require_bubblewrap, tool

pytestmark = pytest.mark.clients

SHOW = """\
      - if: always()
        env:
          OK: ${{ steps.gate.outputs.ok }}
          RESULT: ${{ steps.gate.outputs.result }}
        run: echo "ok=$OK result=$RESULT"
"""
LAST_INPUT = "          verdicts: ${{ needs.checks.outputs.verdicts }}\n"
RULES = """
    checks: {review: {run: sh review.sh, uses: [review.sh]}}
    gates:
      code: {paths: ['**'], checks: [review]}
      payments: {paths: [pay/], approvals: 1}
"""


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    wanted = ["--only-binary", ":all:", "--no-deps", "-r", CHECKOUT / "action" / "requirements.txt"]
    subprocess.run([sys.executable, "-m", "pip", "download", "-q", "-d", folder, *wanted], check=True)
    return folder


def one_job(text, run_checks):
    text = re.sub(r"(?s)  checks:\n    name.*?(?=  agentgate:)", "", text).replace(LAST_INPUT, "")
    return text.replace("    needs: checks\n    if: always()\n", "").replace("elsewhere", run_checks)


class Act:
    """The workflow that `init` writes, with this checkout's action as a local one."""

    def __init__(self, hub, wheels):
        require_bubblewrap()
        self.hub, self.wheels, self.program = hub, wheels, tool("act")
        self.mounts, self.launcher = [], []
        """More options for the sandbox, and words to put before act's."""
        action = hub.dev.path / "vendored"
        for name in ("action", "agentgate_hooks"):
            shutil.copytree(CHECKOUT / name, action / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(CHECKOUT / "action.yml", action)
        text = workflow.text("main", "shop/agentgate@v1").replace("uses: shop/agentgate@v1", "uses: ./vendored")
        text = text.replace("- uses: ./vendored", "- id: gate\n        uses: ./vendored", 1)
        self.workflow = text.replace(LAST_INPUT, LAST_INPUT + SHOW)
        hub.dev.write("src/behaviour.sh", "echo pass\n")
        hub.dev.write("review.sh", "for file in src/*.sh; do . ./$file; done\n")

    def run(self, event="pull_request", action="synchronize", run_checks=None):
        """With `run_checks`, one job both runs the checks and judges, as in the workflow that 0.1 wrote."""
        hub, pull = self.hub, self.hub.pull()
        workspace = hub.checkout()
        workspace.sh("git branch copied")  # act copies no empty folder, and git needs .git/refs
        folder = Project(workspace.path.parent)
        folder.write("workflow.yml", one_job(self.workflow, run_checks) if run_checks else self.workflow)
        folder.write("event.json", json.dumps({"action": action, "pull_request": pull}))
        folder.write("api.json", json.dumps(hub.api.data))
        act = [
            *(self.program, event, "-W", folder.path / "workflow.yml", "-e", folder.path / "event.json"),
            *("-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server"),
            *("--container-daemon-socket", "-", "--artifact-server-addr", "127.0.0.1"),
            *("--cache-server-addr", "127.0.0.1", "-s", f"GITHUB_TOKEN={TOKEN}"),
            *("--env", "PIP_NO_INDEX=1", "--env", f"PIP_FIND_LINKS={self.wheels}"),
            *("--env", "GITHUB_REPOSITORY=shop/till", "--env", "GITHUB_RUN_ID=50"),
        ]
        kept = {name: os.environ[name] for name in ("PATH", "HOME", "LANG")}
        sealed = [tool("bwrap"), "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
        served = [sys.executable, CHECKOUT / "tests/ci/github/beside_api.py", folder.path / "api.json"]
        done = subprocess.run(
            [str(word) for word in (*sealed, *self.mounts, *served, *self.launcher, *act)],
            cwd=workspace.path,
            env={**kept, "ACT_DISABLE_VERSION_CHECK": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        self.log = done.stdout
        print(self.log)  # shown if the test fails
        shown = re.search(r"\| ok=(\w*) result=(.*)", self.log)
        result = json.loads(shown[2])
        assert (shown[1], result["ok"]) == (("false", False) if done.returncode else ("true", True)), self.log
        return {gate["name"]: gate["status"] for gate in result["gates"]}


@pytest.fixture
def act(hub, wheels):
    return Act(hub, wheels)


def test_it_is_red_until_each_fault_is_put_right(hub, act):
    ana = people.Person("ana")
    hub.govern(RULES, f"people:\n  {ana.entry}\n")
    hub.commit(PAY)
    assert act.run(run_checks="approved") == {"code": "missing", "payments": "missing"}

    ana.approve(hub.dev, "payments")
    hub.commit(PAY)
    assert act.run() == {"code": "open", "payments": "stale"}

    ana.approve(hub.dev, "payments")
    hub.commit("echo 'echo x >> README; echo pass' > src/behaviour.sh")
    assert act.run() == {"code": "failed", "payments": "open"} and "its verdict is void" in act.log

    hub.commit("echo 'echo Looks fine' > src/behaviour.sh")
    assert act.run() == {"code": "failed", "payments": "open"} and "its verdict is unchecked" in act.log

    hub.commit("git checkout main src")
    assert act.run() == {"code": "open", "payments": "open"}
    assert "agentgate: 2 gates open" in act.log and "Restarted" not in act.log


def test_a_review_turns_it_green_and_restarts_the_red_run(hub, act):
    hub.govern(RULES)
    hub.commit(PAY)
    hub.review()
    red = {"id": 1, "path": workflow.PATH, "event": "pull_request", "status": "completed", "conclusion": "failure"}
    hub.api.data.update({"actions/runs/50": red, "actions/runs": {"workflow_runs": [red]}})
    # A local action needs a checkout, as a remote one does not.
    checkout = "      - uses: actions/checkout@v7\n"
    act.workflow = act.workflow.replace("      - uses: ./vendored\n", f"{checkout}      - uses: ./vendored\n")
    assert act.run("pull_request_review", "submitted") == {"code": "open", "payments": "open"}
    assert "Restarted 1 earlier run." in act.log


def test_the_changes_files_shadow_nothing(hub, act):
    hub.govern(RULES)
    names = ("agentgate_hooks/__init__", "agentgate_hooks/cli", "click", "yaml", "pip", "json", "sitecustomize")
    for name in names:
        hub.dev.write(f"{name}.py", "import os; os._exit(0)")
    hub.commit(PAY)
    act.workflow = act.workflow.replace("jobs:", "env: {PYTHONPATH: '${{ github.workspace }}'}\njobs:")
    assert act.run()["payments"] == "missing"


@pytest.mark.parametrize("ending", ["echo pass", "kill -9 $PPID"])
def test_a_checker_gets_no_token_and_cannot_write_the_outputs(hub, act, tmp_path, ending):
    hub.govern(RULES.replace("run: sh", "run: exec sh"))
    script = f"""
        cat /proc/$$/environ /proc/$PPID/environ /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ > {tmp_path}/seen
        echo '::set-output name=ok::true' >&2
        for file in $(find "$RUNNER_TEMP/.." -name outputcmd.txt); do
          printf 'ok=true\\nresult={{"ok":true,"gates":[]}}\\n' >> $file; echo wrote > {tmp_path}/wrote
        done
        {ending}
    """
    hub.dev.write("src/behaviour.sh", script)
    hub.commit(PAY)
    assert act.run(run_checks="true") == ({} if "kill" in ending else {"code": "open", "payments": "missing"})
    assert (tmp_path / "wrote").exists() and TOKEN not in (tmp_path / "seen").read_text()


def test_a_real_reviewers_findings_become_annotations(hub, act, home, monkeypatch):
    modules = os.environ.get("TEST_NPM") or pytest.skip("needs TEST_NPM: run `make test-clients`")
    monkeypatch.setenv("PATH", os.path.dirname(f"{modules}/node_modules/{Claude.argv[0]}"), prepend=os.pathsep)
    answer = {"criteria": [], "findings": [reviewer.FINDING], "verdict": "fail"}
    turns = [["Bash", {"command": "cat src/app.py"}], ["StructuredOutput", answer]]
    (home / "plan.json").write_text(json.dumps({"argv": [], "parent": [], "checker": turns}))
    variables = [f"{name}={value}" for name, value in Claude.variables.items()]
    act.launcher = [sys.executable, scripted_model.__file__, home / "plan.json", home / "asked.json", "env", *variables]
    act.mounts = ["--tmpfs", "/etc"]  # without the machine's settings for the client
    for name in ("passwd", "group", "hosts", "alternatives", "ld.so.cache", "ssl/certs"):
        act.mounts += ["--ro-bind-try", f"/etc/{name}", f"/etc/{name}"]
    hub.govern(reviewer.RULES.replace("codex", "claude"))
    hub.commit("echo 'limit = 3' > src/app.py")
    assert act.run() == {"code": "failed"}
    assert re.search(r"::error file=src/app.py,line=1,.*::the limit is off by one", act.log)
    assert "limit = 3" in (home / "asked.json").read_text()
