"""A scripted day of ten changes to three packages, and `agentgate check` with nothing left to run."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.guard import event, installed
from benchmarks.measure import SMALL, Command

PACKAGES = ("api", "web", "cli")
SUITE_SECONDS = 3
TURBO = "turbo@2.11.18"

# `turn FILE...` is an agent's turn: it edits the files, runs the checks, and stops.
DAY = """
ship() { git add -A; git commit -qm work "$@"; git push -qf origin HEAD; }
git checkout -qb work
turn api/code; ship
turn README.md; ship
turn web/code; ship
turn web/code; ship --amend
turn README.md; ship --amend
turn api/code cli/code; ship
(cd ../colleague; echo more >> NOTES.md; git add -A; git commit -qm notes; git push -q)
git fetch -q; git rebase -q origin/main; turn README.md; ship
git worktree add -qb side ../side; cd ../side
turn README.md; ship
turn cli/code; ship
cd ../project; git merge -q side; turn api/code; ship
git push -q origin HEAD:main
"""

WITH_AGENTGATE = r"""
event() {
  printf '{"session_id":"s","permission_mode":"default","cwd":"%s","hook_event_name":"%s"%s}' "$PWD" "$1" "$2" |
    agentgate hook claude
}
turn() {
  event UserPromptSubmit ',"prompt":"go"' > /dev/null
  for file; do
    call=",\"tool_name\":\"Edit\",\"tool_input\":{\"file_path\":\"$PWD/$file\"}"
    event PreToolUse "$call"; echo more >> "$file"; event PostToolUse "$call"
  done
  agentgate check
  if event Stop | grep -E 'block|Not done'; then exit 1; fi
}
"""

# The agent and then the stop hook run only the suites of the packages that the turn touched. No hook runs at a push.
WITH_PRE_COMMIT = """
turn() {
  for file; do echo more >> "$file"; done
  for file; do case $file in */code) sh "${file%/code}/suite" ;; esac; done
  pre-commit run --files "$@"
}
"""


def run(bench):
    with ThreadPoolExecutor() as pool:  # both mostly sleep
        ours, peer = pool.map(lambda side: _day(bench, *side), [_agentgate_side(), _pre_commit_side()])
    unit = f"x pre-commit and a stop hook ({ours[0]:.0f} s and {ours[1]} runs against {peer[0]:.0f} s and {peer[1]})"
    bench.figure("a day of ten changes", ours[0] / peer[0], unit, most=0.5)
    _nothing_left(bench)


def _agentgate_side():
    checks = {name: {"run": "sh suite", "verdict": "exit-code", "cwd": name, "paths": f"{name}/"} for name in PACKAGES}
    gates = {name: {"paths": f"{name}/", "checks": name} for name in PACKAGES}
    files = {".agentgate/policy.yaml": {"checks": checks, "gates": gates}}
    return "agentgate", files, "agentgate init --harness claude", WITH_AGENTGATE


def _pre_commit_side():
    common = {"language": "system", "pass_filenames": False}
    hooks = [
        {"id": name, "name": name, "entry": f"sh {name}/suite", "files": f"^{name}/", **common} for name in PACKAGES
    ]
    files = {".pre-commit-config.yaml": {"repos": [{"repo": "local", "hooks": hooks}]}}
    return "pre-commit", files, "pre-commit install", WITH_PRE_COMMIT


def _day(bench, name, files, install, functions):
    """Return the seconds that the day takes, and how many suites ran."""
    project, runs = bench.folder / f"day-{name}" / "project", bench.folder / f"day-{name}" / "runs"
    texts = {path: json.dumps(document) for path, document in files.items()}
    for package in PACKAGES:
        texts.update({f"{package}/code": "", f"{package}/suite": f"echo >> {runs}; sleep {SUITE_SECONDS}\n"})
    for path, text in {**texts, "README.md": ""}.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)
    bench.sh(
        f"""
        git init -q; {install}; git add -A; git commit -qm base --no-verify
        git clone -q --bare . ../origin.git; git clone -q ../origin.git ../colleague
        git remote add origin "$PWD/../origin.git"; git fetch -q
        """,
        project,
    )
    began = time.perf_counter()
    bench.sh(functions + DAY, project)
    return time.perf_counter() - began, len(runs.read_text())


def _nothing_left(bench):
    launcher = Path(bench.npm_peer(TURBO, "turbo"))
    path = bench.repository(SMALL)
    (path / ".agentgate").mkdir()
    files = {
        ".agentgate/policy.yaml": {
            "checks": {"tests": {"run": "true", "verdict": "exit-code"}},
            "gates": {"code": {"paths": "**", "checks": "tests"}},
        },
        "package.json": {"name": "bench", "packageManager": "npm@10.0.0", "scripts": {"test": "true"}},
        "package-lock.json": {"name": "bench", "lockfileVersion": 3, "packages": {}},
        "turbo.json": {"tasks": {"test": {}}},
    }
    for name, document in files.items():
        (path / name).write_text(json.dumps(document))
    bench.sh(
        """
        echo .turbo >> .gitignore; git add -A; git commit -qm set-up; git checkout -qb work
        echo '/* edit */' >> "$(git ls-files '*.c' | head -1)"; git commit -qam work; agentgate check
        """,
        path,
    )
    bench.settle(path)
    offline = dict.fromkeys(("TURBO_TELEMETRY_DISABLED", "TURBO_NO_UPDATE_NOTIFIER", "DO_NOT_TRACK"), "1")
    turbo = Command([str(launcher), "run", "test"], path, env=offline)
    ours, peer = bench.time(Command(["agentgate", "check"], path), turbo)
    bench.ratio("check with nothing left to run, 5,000 files", ours, peer, "a cache hit of Turborepo", most=0.5)
    _unchanged_turn(bench, path)
    bench.sh("git checkout -q main; git branch -qD work", path)


def _unchanged_turn(bench, path):
    """The change has not been checked, but this turn did not make it."""
    hook, runs = installed(bench, path), bench.folder / "checks-started"
    checks = {"tests": {"run": f"echo >> {runs}", "verdict": "exit-code"}}
    policy = {"checks": checks, "gates": {"code": {"paths": "**", "checks": "tests"}}}
    (path / ".agentgate/policy.yaml").write_text(json.dumps(policy))
    bench.sh("git add -f .agentgate; git commit -qm policy --no-verify; git branch -f main", path)
    bench.sh("""echo '/* edit */' >> "$(git ls-files '*.c' | head -1)" """, path)
    bench.settle(path)
    runs.write_text("")
    events = (Command(hook, path, event(path, "", hook_event_name=name)) for name in ("UserPromptSubmit", "Stop"))
    prompt, stop, python = bench.time(*events, Command([sys.executable, "-c", ""], path))
    bench.ratio("a prompt, 5,000 files", prompt, python, "python -c ''")
    bench.ratio("the end of a turn that changed nothing", stop, python, "python -c ''")
    bench.figure("the end of a turn that changed nothing", len(runs.read_text()), "checks started", most=0)
