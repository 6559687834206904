"""Make a sample of all that a release stores, in a folder named for its version.

    python -m tests.released.make PATH_OF_THE_RELEASED_AGENTGATE

The release must be installed in a virtual environment of its own. `faketime` sets the clock back, because evidence that
is dated in the future does not count. The keys are made for this run, and the private ones are thrown away.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import yaml

from tests.people import Person, Terminal
from tests.project import Project
from tests.released.sample import FOLDER, LIBRARIES, MADE_IN, PACKAGE, PYTHON

POLICY = """
version: 1
checks:
  tests: {run: sh test.sh, verdict: exit-code}
  review: {run: echo pass}
gates:
  code: {paths: [src/], checks: [tests, review], at: commit}
  prices: {paths: [prices.txt], approvals: 1, expires: 3650d}
  secrets: {paths: ["*.pem"], deny: true}
permissions:
  ask: ["Bash(npm publish*)", "Bash(terraform apply*)"]
items: {build: sh build.sh, integrate: sh test.sh, tries: 1}
"""


def set_up(shop, ana):
    shop.write(".agentgate/policy.yaml", POLICY)
    shop.write("build.sh", "case $AGENTGATE_TEXT in Add*) echo added > src/item-$AGENTGATE_ITEM.txt ;; esac\n")
    shop.sh("""
        git init -q -b main --template= .
        mkdir src .git/hooks
        echo 'limit = 1' > src/app.py; echo 'tea 3' > prices.txt; echo 'grep -q limit src/app.py' > test.sh
        printf '#!/bin/sh\\necho "my own hook"\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
    """)
    shop.sh(f"agentgate enroll ana --key {ana.key} --unprotected")
    shop.sh("git add -A; git commit -qm base")
    shop.sh("agentgate init --harness claude --harness codex --harness gemini --harness copilot --harness cursor")
    shop.sh("git add -A; git commit -qm hooks --no-verify; agentgate doctor; agentgate consent")


def make_items(shop, ana):
    for text in ("Add tax", "Stuck", "To force", "To review again", "Add shipping"):
        shop.agentgate("item", "add", text)
    assert shop.agentgate("run").code == 1  # three go to a person, which pauses the queue before the last
    with Terminal(shop, "agentgate", "item", "force", "3", "not needed", "--key", ana.key) as terminal:
        terminal.type(terminal.expect(r"Type ([0-9a-f]{6})")[1])
        assert terminal.finish().code == 0
    shop.sh("agentgate item move 4 in-review")


def make_verdicts_and_answers(shop, ana):
    shop.sh("git checkout -qb checked main; echo 'limit = 2' > src/app.py; agentgate check; git commit -qam checked")
    shop.sh("git checkout -qb approved main; echo 'tea 4' > prices.txt")
    ana.approve(shop, "prices")
    shop.sh("git add -A; git commit -qm approved")
    shop.sh("git checkout -qb stopped main; echo 'tea 400' > prices.txt; git commit -qam stopped")
    ana.attempt(shop, "prices", say="s too dear")
    shop.sh("rm -r .agentgate/evidence")  # only the record holds this no
    shop.sh("git checkout -qb waiting main; echo 'tea 5' > prices.txt; git commit -qam waiting")


def make_snapshots(shop):
    shop.sh("""
        git checkout -q main
        echo stashed > prices.txt; git stash -q -m 'an idea'
        agentgate snapshot 'git stash clear'; git stash clear

        git checkout -qb doomed; echo rare > rare.txt; git add rare.txt; git commit -qm rare; git checkout -q main
        agentgate snapshot 'git branch -D doomed'; git branch -qD doomed

        echo staged > prices.txt; git add prices.txt; echo edited > prices.txt
        echo 'echo new' > new.sh; chmod 700 new.sh
        agentgate snapshot; git reset -q --hard; rm new.sh

        echo 'limit = 9' > src/app.py
        agentgate check -- sh -c 'echo meddled > src/app.py; echo pass' || [ $? = 4 ]
    """)
    shop.sh(f"agentgate restore {shop.record('verdict')[-1]['result']['snapshot']}; git reset -q --hard")


def make_requests(shop):
    def call(command):
        event = {"session_id": "s", "hook_event_name": "PreToolUse", "cwd": str(shop.path), "tool_name": "Bash"}
        shop.agentgate("hook", "claude", stdin=json.dumps({**event, "tool_input": {"command": command}}))

    call("npm publish")
    with Terminal(shop, "agentgate", "approve") as terminal:
        terminal.answer("a")
        terminal.finish()
    call("terraform apply")
    shop.sh("git checkout -q waiting; agentgate request prices -m 'Tea costs more'; git checkout -q main")


def content(path, installation):
    """Return a file as text where it can be: a database as SQL, and the release's own paths as placeholders."""
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            return "\n".join(database.iterdump()) + "\n"
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        return path.read_bytes()
    (packages,) = installation.glob("lib/*/site-packages")
    return text.replace(str(packages), PACKAGE).replace(str(installation / "bin/python"), PYTHON)


def save(shop, installation):
    folder = FOLDER / shop.sh("agentgate --version").split()[-1]
    folder.mkdir(exist_ok=True)
    (folder / "history.fast-export").write_text(shop.run("git", "fast-export", "--branches").out)
    files = {}
    for top in ("shop/.git/hooks", "shop/.git/agentgate", "home/.local/state"):
        for path in sorted(filter(Path.is_file, (MADE_IN / top).rglob("*"))):
            mode = f"{path.stat().st_mode & 0o777:o}"
            files[str(path.relative_to(MADE_IN))] = {"mode": mode, "content": content(path, installation)}
    yaml.SafeDumper.add_representer(
        str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
    )
    (folder / "files.yaml").write_text(yaml.safe_dump(files, sort_keys=False, width=10_000))


def main(program):
    installation = Path(program).absolute().parent.parent
    MADE_IN.mkdir()
    (MADE_IN / "home").mkdir()
    (MADE_IN / "bin").mkdir()
    (MADE_IN / "bin/agentgate").symlink_to(installation / "bin/agentgate")
    preload = subprocess.check_output(["faketime", "now", "printenv", "LD_PRELOAD"], text=True).strip()
    year = 365 * 24 * 3600
    os.environ.clear()
    os.environ.update(HOME=f"{MADE_IN}/home", PATH=f"{MADE_IN}/bin:/usr/bin:/bin", USER="dev", LANG="C.UTF-8")
    os.environ.update(LD_PRELOAD=preload, FAKETIME=f"-{2 * year}", NO_FAKE_STAT="1")
    os.environ.update(GIT_CONFIG_NOSYSTEM="1", PYTHONPATH=LIBRARIES)
    try:
        shop, ana = Project(MADE_IN / "shop"), Person("ana")
        shop.sh("git config --global user.name Dev; git config --global user.email dev@example.com")
        set_up(shop, ana)
        make_items(shop, ana)
        make_verdicts_and_answers(shop, ana)
        make_snapshots(shop)
        make_requests(shop)
        save(shop, installation)
    finally:
        shutil.rmtree(MADE_IN)


if __name__ == "__main__":
    main(sys.argv[1])
