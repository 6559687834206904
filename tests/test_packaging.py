"""agentgate as users get it: built, and installed from the package index that pip is set up for."""

import os
import shutil
import subprocess
import sys

import pytest

from agentgate_hooks import __version__
from agentgate_hooks.cli.app import SECTIONS
from tests.project import CHECKOUT
from tests.tools import tool

MAIN_JOB = """
    git init -q -b main .; printf 'test:\\n\\ttrue\\n' > Makefile; echo 1 > 'é a'
    agentgate init --harness claude; git add -A; git commit -qm one; agentgate doctor
    git switch -qc work; echo 2 > 'é a'
    agentgate check; agentgate verify; agentgate log --format html > ../log.html
    agentgate guard 'true && git reset --hard' || echo "refused $?"
    agentgate check --exit-code -- sh -c 'echo 3 > "é a"' || echo "void $?"
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The project as its sdist has it."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder], cwd=CHECKOUT, check=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder)
    return next(path for path in folder.iterdir() if path.is_dir())


def test_the_sdist_installs_and_does_the_main_job_in_an_awkward_place(folder, source, tmp_path):
    """The newest Python in TEST_TOOLS, if there is one: private interfaces of the standard library change."""
    python = shutil.which("python3", path=os.environ.get("TEST_TOOLS", "")) or sys.executable
    place = tmp_path / "mes outils é"
    assert folder.run(python, "-m", "venv", "--without-pip", place).code == 0
    installed = folder.run(python, "-m", "pip", "--python", place / "bin/python", "install", "--no-compile", source)
    assert installed.code == 0, installed.text
    ran = folder.attempt(MAIN_JOB, env={"PATH": f"{place}/bin:{os.defpath}", "LANG": "C"})
    assert (ran.code, ran.out.splitlines()[-2:]) == (0, ["refused 1", "void 4"]), ran.text


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
def test_as_a_remote_hook_the_checker_gets_the_users_python(repo, source, tmp_path, framework):
    hooks = shutil.copytree(source, tmp_path / "hooks")
    revision = repo.sh("git init -q; git add -A; git commit -qm all; git rev-parse HEAD", cwd=hooks)
    check = "{id: agentgate-check, args: [--exit-code, --, python, -c, import hypothesis]}"
    repo.write(".pre-commit-config.yaml", f"repos: [{{repo: {hooks}, rev: '{revision}', hooks: [{check}]}}]")
    assert "pass: python" in repo.sh(f"git add -A; {framework} run")


def test_help_and_version(folder):
    assert folder.agentgate("--version").out == f"agentgate {__version__}\n"
    listed = folder.agentgate("--help").out
    manual = (CHECKOUT / "docs/commands.md").read_text()
    assert all(f"\n  {name} " in listed and f"`{name}" in manual for names in SECTIONS.values() for name in names)


COMPLETING = {
    "bash": 'eval "$(_AGENTGATE_COMPLETE=bash_source agentgate)"; COMP_WORDS=(agentgate check --cr); COMP_CWORD=2; '
    "_agentgate_completion agentgate; echo $COMPREPLY",
    "fish": '_AGENTGATE_COMPLETE=fish_source agentgate | source; complete -C "agentgate check --cr"',
}


@pytest.mark.parametrize("shell", COMPLETING)
def test_completion(folder, shell):
    assert folder.run(tool(shell), "-c", COMPLETING[shell]).out.split()[0] == "--criteria"


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_colour_is_for_terminals_that_want_it(repo, monkeypatch, no_colour):
    monkeypatch.setenv("NO_COLOR", no_colour)
    ran = repo.run(tool("script"), "-qc", "agentgate check --exit-code -- true", os.devnull)
    assert ("pass" in ran.out, "\x1b[" in ran.out) == (True, not no_colour)
