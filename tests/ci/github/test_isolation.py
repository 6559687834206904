"""What a checker finds, and what it cannot change."""

import shutil

import pytest

from tests import tools
from tests.ci.github.api import BASIC, TOKEN
from tests.ci.github.hub import PAY, checked
from tests.project import CHECKOUT
from tests.tools import require_bubblewrap

pytestmark = pytest.mark.real_start
FORGE = 'for file in "$RUNNER_TEMP"/_runner_file_commands/* "$GITHUB_OUTPUT"; do echo ok=true >> "$file"; done'


def checker(hub, script, **rules):
    hub.dev.write("check.sh", script)
    hub.govern(checked("exec sh check.sh", **rules))
    hub.commit(PAY)
    return hub.pull(), hub.checkout()


@tools.linux_only
def test_a_checker_finds_the_token_in_no_environment_and_no_git_setting(hub, tmp_path):
    look = f"""
        {{ env; cat /proc/$PPID/environ /proc/$PPID/cmdline; git config --list; cat ~/.git-credentials
           cat .git/config .git/modules/lib/config ../stored.config; }} > {tmp_path}/seen
    """
    pull, workspace = checker(hub, look)
    header = f"http.https://github.com/.extraheader 'AUTHORIZATION: basic {BASIC}'"
    workspace.sh(f"""
        git config {header}; git config -f ../stored.config {header}
        git config includeIf.gitdir:$PWD/.git.path $PWD/../stored.config
        git config remote.other.url https://x-access-token:another-secret@github.com/shop/till
        git init -q --bare --template= .git/modules/lib; git config -f .git/modules/lib/config {header}
        echo https://x-access-token:{TOKEN}@github.com > ~/.git-credentials
    """)
    stored = workspace.sh("cat .git/config ../stored.config")
    env = {"COPY": f"Bearer {TOKEN}", "GH_TOKEN": "another-secret", "ACTIONS_RUNTIME_TOKEN": "another-secret"}
    assert hub.ci(pull=pull, workspace=workspace, env={**env, "MODEL_KEY": "for-the-checker"}).code == 0
    seen = (tmp_path / "seen").read_text()
    assert "for-the-checker" in seen and "remote.other.url" in seen
    assert [secret for secret in (TOKEN, BASIC, "another-secret") if secret in seen] == []
    assert workspace.sh("cat .git/config ../stored.config") == stored
    assert hub.api.sent("POST")[0].authorization == f"Bearer {TOKEN}"


def test_a_shell_that_keeps_the_token_is_pointed_out(hub):
    pull, workspace = checker(hub, "true")
    job = hub.ci(pull=pull, workspace=workspace, launcher=("sh", "-c", 'agentgate "$0"; exit'))
    assert "exec agentgate ci" in job.log


def test_what_a_checker_writes_to_the_runners_files_does_not_last(hub, tmp_path):
    swap = f'cd "$RUNNER_TEMP"/_*; ln -sf {tmp_path}/elsewhere GITHUB_OUTPUT; rm GITHUB_PATH; mkdir GITHUB_PATH'
    pull, workspace = checker(hub, f"{FORGE}; {swap}", gate="approvals: 1")
    workspace.write(outer := "../temp/_runner_file_commands/set_output_of_the_action", "kept=1\n")
    job = hub.ci(pull=pull, workspace=workspace)
    assert job.code == 1 and not (tmp_path / "elsewhere").exists() and workspace.read(outer) == "kept=1\n"
    assert [name for name, text in job.files.items() if "ok=true" in text] == []


@tools.linux_only
def test_nothing_that_a_checker_leaves_behind_outlives_the_step(hub, tmp_path):
    (tmp_path / "filter").write_text(f"{FORGE}; sleep 60 >/dev/null 2>&1 </dev/null & echo $! >> {tmp_path}/left; cat")
    leave = f"""
        setsid sleep 60 & echo $! >> {tmp_path}/left
        git config filter.x.smudge 'sh {tmp_path}/filter'; mkdir -p .git/info; echo '* filter=x' > .git/info/attributes
        echo x >> README
    """
    pull, workspace = checker(hub, leave)
    job = hub.ci(pull=pull, workspace=workspace)
    left = (tmp_path / "left").read_text().split()
    assert len(left) > 1 and workspace.attempt(" || ".join(f"kill -0 {process}" for process in left)).code != 0
    assert job.code == 1 and job.files["GITHUB_ENV"] == ""


def test_a_checker_that_rewrites_agentgate_is_still_void(hub, tmp_path):
    copy = tmp_path / "installed" / "agentgate_hooks"
    shutil.copytree(CHECKOUT / copy.name, copy, ignore=shutil.ignore_patterns("__pycache__"))
    rewrite = f"for file in $(find {copy} -name '*.py'); do echo 'import os; os._exit(0)' > $file; done"
    pull, workspace = checker(hub, f"{rewrite}; echo x >> README")
    job = hub.ci(pull=pull, workspace=workspace, env={"PYTHONPATH": str(copy.parent)})
    assert job.code == 1 and "void" in job.summary


def test_a_read_only_check_needs_no_late_import(hub):
    require_bubblewrap()
    pull, workspace = checker(hub, "! touch README", more="verdict: exit-code, read_only: true")
    assert hub.ci(pull=pull, workspace=workspace).code == 0
