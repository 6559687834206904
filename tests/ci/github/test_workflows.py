"""action.yml, this project's workflow, and the one that `init --github` writes."""

import json
import re
import shutil
from importlib import metadata

import pytest
import yaml

from agentgate_hooks import policy
from agentgate_hooks.ci.github import kept_passes
from agentgate_hooks.install import workflow
from agentgate_hooks.messages import Problem
from tests.project import CHECKOUT
from tests.tools import tool

COMMIT = "0123456789abcdef" * 2 + "01234567"
ACTION = f"shop/agentgate@{COMMIT}"


@pytest.fixture
def files(repo):
    shutil.copytree(CHECKOUT / ".github", repo.path / ".github")
    shutil.copy(CHECKOUT / "action.yml", repo.path)
    repo.write(workflow.PATH, workflow.text("main", ACTION))
    return repo


@pytest.mark.parametrize(
    "command",
    [
        "actionlint",
        "zizmor --offline --strict-collection .",
        "check-jsonschema --builtin-schema vendor.github-actions action.yml",
        f"check-jsonschema --builtin-schema vendor.github-workflows {workflow.PATH} .github/workflows/ci.yml",
    ],
)
def test_the_linters_find_nothing(files, command):
    program, *arguments = command.split()
    ran = files.run(tool(program), *arguments)
    assert ran.code == 0, ran.text


def test_the_required_job_is_never_skipped_runs_no_check_and_neither_it_nor_a_check_can_write():
    jobs = yaml.safe_load(workflow.text("main", ACTION))["jobs"]
    required = jobs[kept_passes.JUDGING_JOB]
    assert (required["name"], required["if"]) == (kept_passes.JUDGING_JOB, "always()")
    assert required["steps"][-1]["with"]["run-checks"] == "elsewhere"
    assert {*required["permissions"].values(), *jobs["checks"]["permissions"].values()} == {"read"}


@pytest.mark.parametrize(("branch", "pattern"), [("1.0", "1.0"), ("it's,#x", "it's,#x"), ("c++", r"c\+\+")])
def test_a_branchs_name_stays_a_name(files, branch, pattern):
    files.write(workflow.PATH, text := workflow.text(branch, ACTION))
    assert yaml.safe_load(text)[True]["push"]["branches"] == [pattern]
    assert files.run(tool("actionlint")).code == 0


@pytest.mark.parametrize("action", ["", "agentgate", "shop/agentgate", "./local@v1", f"{ACTION}\n      - run: x"])
def test_an_action_that_is_no_reference_is_refused(action):
    with pytest.raises(Problem, match="OWNER/REPO@REF"):
        workflow.text("main", action)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/shop/agentgate.git", ACTION),
        ("ssh://git@github.com/shop/agentgate", ACTION),
        ("https://name:secret@github.com/shop/agentgate/", ACTION),
        ("https://github.com.example.com/shop/agentgate", workflow.PLACEHOLDER),
        ("file:///src/agentgate", workflow.PLACEHOLDER),
    ],
)
def test_without_a_reference_only_a_github_origin_is_used(folder, monkeypatch, url, expected):
    folder.write("direct_url.json", json.dumps({"url": url, "vcs_info": {"commit_id": COMMIT}}))
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(folder.path))
    assert workflow.text("main", None).count(f"uses: {expected}\n") == 3
    assert expected in workflow.advice(None)[0]


def test_a_reference_that_can_move_is_pointed_out():
    assert "can move" in workflow.advice("shop/agentgate@v1")[0] and len(workflow.advice(ACTION)) == 1


def test_the_action_installs_the_versions_that_the_tests_run_with():
    pinned = re.findall(r"^(\S+==\S+) \\\n +--hash=", (CHECKOUT / "action/requirements.txt").read_text(), re.M)
    assert len(pinned) == 4 and set(pinned) <= set((CHECKOUT / "requirements-dev.txt").read_text().split())


def test_this_projects_policy_gates_every_change_on_its_tests():
    rules = policy.parse((CHECKOUT / policy.PATH).read_bytes())
    assert [rules.checks[name].run for name in rules.gates["code"].checks] == ["make test"]
