"""The real clients, each with a cleared environment in a network namespace that has only loopback."""

import json
import os
import platform
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from agentgate_hooks import state
from agentgate_hooks.install import harnesses
from tests.clients.scripted_model import PORT
from tests.tools import require_bubblewrap

URL = f"http://127.0.0.1:{PORT}"
ARCH = "arm64" if platform.machine() == "aarch64" else "x64"
ASK = "Check the change."


class Told(NamedTuple):
    """The last request of each model, which holds all that it was told, and what the client printed."""

    parent: str
    checker: str
    printed: str


class Client:
    can_commit = True
    has_checker = True

    def __init__(self, repo, home):
        self.repo, self.home = repo, home
        self.launcher = []
        """Words to put before the client's, to run something first in the same sandbox."""
        for name, text in self.files().items():
            (home / name).parent.mkdir(exist_ok=True, parents=True)
            (home / name).write_text(text)

    @property
    def name(self):
        return type(self).__name__.lower()

    def run(self, parent, checker=()):
        modules = Path(os.environ.get("TEST_NPM") or pytest.skip("needs TEST_NPM: run `make test-clients`"))
        program, *arguments = self.argv
        if not (modules / "node_modules" / program).exists():
            pytest.skip(f"needs {program}")
        plan, requests = self.home / "plan.json", self.home / "requests.json"
        argv = [*self.launcher, str(modules / "node_modules" / program), *arguments]
        plan.write_text(json.dumps({"argv": argv, "parent": parent, "checker": checker}))
        kept = {
            name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "LANG") or name[:4] == "GIT_"
        }
        sandbox = [
            "bwrap",
            "--ro-bind",
            "/",
            "/",
            "--dev",
            "/dev",
            "--proc",
            "/proc",
            "--tmpfs",
            "/tmp",
            "--tmpfs",
            "/etc",
        ]
        for name in ("passwd", "group", "hosts", "alternatives", "ld.so.cache", "ssl/certs"):
            sandbox += ["--ro-bind-try", f"/etc/{name}", f"/etc/{name}"]
        for folder in (Path(__file__).parents[2], modules):
            sandbox += ["--ro-bind", folder, folder]
        sandbox += ["--bind", self.home.parent, self.home.parent, "--unshare-net", "--unshare-pid", "--clearenv"]
        # /tmp is private here, and a client's sandbox may write all of it. So HOME moves out, and the outbox is shared.
        sandbox += ["--tmpfs", "/mnt", "--bind", self.home, "/mnt/home"]
        outbox = self.repo.state.outbox().folder
        sandbox += ["--perms", "0700", "--dir", os.path.dirname(outbox), "--bind", outbox, outbox]
        for name, value in {**kept, "HOME": "/mnt/home", "SHELL": "/bin/bash", **self.variables}.items():
            sandbox += ["--setenv", name, value]
        ran = self.repo.run(*sandbox, sys.executable, Path(__file__).with_name("scripted_model.py"), plan, requests)
        assert ran.code == 0, ran.text
        last = dict(json.loads(requests.read_text()))
        return Told(last.get("parent", ""), last.get("checker", ""), ran.text)

    def files(self):
        return {}

    def answer(self, text):
        return text


class Claude(Client):
    argv = (
        f"@anthropic-ai/claude-code-linux-{ARCH}/claude",
        *("-p", "go", "--permission-mode", "default", "--allowedTools", "Bash,Write,Edit,Agent"),
    )
    variables = {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "none",
        **dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"), "1"),
    }

    def shell(self, command):
        return ["Bash", {"command": command, "description": "a step"}]

    def edit(self, path, old, new):
        path = str(self.repo.path / path)
        return [["Read", {"file_path": path}], ["Edit", {"file_path": path, "old_string": old, "new_string": new}]]

    def check(self):
        return [["Agent", {"description": "check", "prompt": ASK, "subagent_type": "checker"}]]


class Codex(Client):
    """In its usual sandbox, whose shell cannot write .git or HOME."""

    can_commit = False
    argv = (".bin/codex", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", "go")
    variables = {}

    def files(self):
        return {
            ".codex/config.toml": f"""
                model = "gpt-5.5"
                model_provider = "mock"
                check_for_update_on_startup = false
                analytics.enabled = false
                feedback.enabled = false
                features = {{ plugins = false, apps = false, remote_plugin = false }}
                model_providers.mock = {{ name = "mock", base_url = "{URL}/v1", wire_api = "responses" }}
                projects."{self.repo.path}".trust_level = "trusted"
            """
        }

    def shell(self, command):
        return ["exec_command", {"cmd": command, "yield_time_ms": 30000}]

    def edit(self, path, old, new):
        return [["apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"]]

    def check(self):
        return [["spawn_agent", {"message": ASK, "agent_type": "checker"}], ["wait_agent", {"timeout_ms": 60000}]]


class Gemini(Client):
    argv = (".bin/gemini", "-m", "gemini-2.5-flash", "-p", "go", "--approval-mode", "yolo")
    variables = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def files(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        # A project's agent waits for the user to accept it in a dialog; one in the home folder does not.
        checker = ".gemini/agents/checker.md"
        return {".gemini/settings.json": json.dumps(settings), checker: harnesses.BY_NAME["gemini"].checker_text()}

    def shell(self, command):
        return ["run_shell_command", {"command": command, "description": "a step"}]

    def edit(self, path, old, new):
        given = {"file_path": str(self.repo.path / path), "old_string": old, "new_string": new, "instruction": "mend"}
        return [["replace", given]]

    def check(self):
        return [["invoke_agent", {"agent_name": "checker", "prompt": ASK}]]

    def answer(self, text):
        return ["complete_task", {"result": text}]


class Copilot(Client):
    argv = (f"@github/copilot-linux-{ARCH}/copilot", "-p", "go", "--allow-all-tools")
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_MODEL": "mock",
        "COPILOT_ALLOW_ALL": "true",
    }

    def shell(self, command):
        return ["bash", {"command": command, "description": "a step"}]

    def edit(self, path, old, new):
        return [["edit", {"path": str(self.repo.path / path), "old_str": old, "new_str": new}]]

    def check(self):
        return [
            [
                "task",
                {"name": "check", "description": "check", "prompt": ASK, "agent_type": "checker", "mode": "background"},
            ]
        ]


class OpenCode(Client):
    argv = (f"opencode-linux-{ARCH}/bin/opencode", "run", "go")
    variables = {
        **{f"OPENCODE_DISABLE_{what}": "true" for what in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS")},
        "npm_config_offline": "true",
    }

    def files(self):
        options = {"baseURL": f"{URL}/v1", "apiKey": "none"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
        settings = {"model": "mock/m", "autoupdate": False, "share": "disabled", "provider": {"mock": provider}}
        return {".config/opencode/opencode.json": json.dumps(settings)}

    def shell(self, command):
        return ["bash", {"command": command, "description": "a step"}]

    def edit(self, path, old, new):
        return [["edit", {"filePath": str(self.repo.path / path), "oldString": old, "newString": new}]]

    def check(self):
        return [["task", {"description": "check", "prompt": ASK, "subagent_type": "checker"}]]


class Pi(Client):
    has_checker = False
    argv = (".bin/pi", "--provider", "mock", "--model", "m", "--approve", "-p", "go")
    variables = {"PI_OFFLINE": "1"}

    def files(self):
        provider = {"baseUrl": f"{URL}/v1", "api": "openai-completions", "apiKey": "none", "models": [{"id": "m"}]}
        return {".pi/agent/models.json": json.dumps({"providers": {"mock": provider}})}

    def shell(self, command):
        return ["bash", {"command": command}]

    def edit(self, path, old, new):
        return [["edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}]]


class Qwen(Client):
    argv = (".bin/qwen", "--auth-type", "openai", "--yolo", "-p", "go")
    variables = {"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_MODEL": "m"}

    def files(self):
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "memory": {"enableManagedAutoMemory": False},
        }
        return {".qwen/settings.json": json.dumps(settings)}

    def shell(self, command):
        return ["run_shell_command", {"command": command, "description": "a step"}]

    def edit(self, path, old, new):
        path = str(self.repo.path / path)
        return [["read_file", {"file_path": path}], ["edit", {"file_path": path, "old_string": old, "new_string": new}]]

    def check(self):
        given = {"description": "check", "prompt": ASK, "subagent_type": "checker", "run_in_background": False}
        return [["agent", given]]


class Droid(Client):
    has_checker = False
    argv = (f"@factory/cli-linux-{ARCH}/bin/droid", "exec", "--auto", "high", "-m", "custom:m-0", "go")
    variables = {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}

    def files(self):
        model = {"model": "m", "id": "custom:m-0", "displayName": "m", "baseUrl": f"{URL}/v1", "apiKey": "none"}
        settings = {"customModels": [{**model, "provider": "generic-chat-completion-api"}]}
        return {".factory/settings.json": json.dumps(settings)}

    def shell(self, command):
        return ["Execute", {"command": command, "summary": "a step", "riskLevel": "low", "riskLevelReason": "a test"}]

    def edit(self, path, old, new):
        path = str(self.repo.path / path)
        return [["Read", {"file_path": path}], ["Edit", {"file_path": path, "old_str": old, "new_str": new}]]


CLIENTS = [Claude, Codex, Gemini, Copilot, OpenCode, Pi, Qwen, Droid]
with_checker = pytest.mark.parametrize(
    "client", [kind for kind in CLIENTS if kind.has_checker], indirect=True, ids=lambda kind: kind.__name__.lower()
)


def started(kind, repo, home):
    require_bubblewrap()
    yield kind(repo, home)
    state.remove(repo.state.outbox().folder)


@pytest.fixture(params=CLIENTS, ids=lambda kind: kind.__name__.lower())
def plain_client(request, repo, home):
    """A client in a repository where agentgate has not been set up."""
    yield from started(request.param, repo, home)


@pytest.fixture(params=CLIENTS, ids=lambda kind: kind.__name__.lower())
def client(request, repo, home):
    """A client after `agentgate init`. Claude Code's hooks are there too, so that Copilot gets events twice."""
    repo.write("criteria.md", "1. the limit is two\n")
    repo.policy(
        """
        checks: {review: {subagent: checker, criteria: criteria.md}}
        gates:
          code: {paths: [src/], checks: [review], at: commit}
        permissions: {ask: ["Bash(touch asked*)"]}
    """,
        commit=False,
    )
    repo.sh(f"""
        agentgate init --harness claude --harness {request.param.__name__.lower()}
        git add -A; git commit -qm agentgate; git checkout -qb work
    """)
    yield from started(request.param, repo, home)
