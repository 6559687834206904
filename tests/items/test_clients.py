"""The commands that docs/items.md gives, with the real clients and a scripted model."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.clients.conftest import Claude, Codex
from tests.project import CHECKOUT
from tests.tools import require_bubblewrap, tool

DOCS = (CHECKOUT / "docs" / "items.md").read_text()
SCRIPT = CHECKOUT / "examples" / "items" / "agents" / "claude.sh"


def test_the_docs_show_the_script_that_is_tested():
    assert SCRIPT.read_text() in DOCS


@pytest.mark.clients
@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_real_client_plans_builds_and_checks(repo, home, monkeypatch, kind):
    require_bubblewrap()
    tool("jq")
    name, client = kind.__name__.lower(), kind(repo, home)
    (home / "bin").mkdir()
    (home / "bin" / name).symlink_to(Path(os.environ.get("TEST_NPM", ""), "node_modules", kind.argv[0]))
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}")
    client.argv = (str(Path(sys.executable).with_name("agentgate")), "run")
    shutil.copy(SCRIPT, repo.path)
    repo.sh("git add -A; git commit -qm script")
    repo.policy(next(block for block in re.findall(r"```yaml\n(.*?)```", DOCS, re.S) if name in block))
    repo.agentgate("item", "add", "Raise the limit")

    turns = ["1. The limit is two.", client.shell("echo 'limit = 2' > src/app.py"), "Built."]
    answer = {"criteria": [{"number": 1, "status": "met", "note": ""}], "findings": [], "verdict": "pass"}
    review = [client.shell("cat src/app.py"), ["StructuredOutput", answer] if kind is Claude else json.dumps(answer)]
    told = client.run(turns, review)

    item = repo.agentgate("item", "show", 1, "--json").json
    assert item["state"] == "done" and repo.sh("git show agentgate/1:src/app.py") == "limit = 2"
    assert "1. The limit is two." in told.checker and "Built." not in told.checker
    assert (item["spent"] > 0, item["uncounted"]) == ((True, 0) if kind is Claude else (False, 3))
