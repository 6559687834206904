"""What a test command in the policy costs: around its own run, for the earlier tests, and for a scratch checkout."""

import os
import re
import sys
import time

from agentgate_hooks.checkouts import ignored, scratch
from agentgate_hooks.git import repo
from benchmarks.check import two_fingerprints, work_in_progress
from benchmarks.measure import LARGE, SMALL, Command, Timing

SUITE_FILES, TESTS_IN_A_FILE = 50, 10
PYTEST = f"{sys.executable} -m pytest -q -p no:cacheprovider"
POLICY = 'checks:\n  tests: {run: "%s", verdict: exit-code}\ngates:\n  code: {paths: ["**"], checks: [tests]}\n'
CHECK = ["agentgate", "check", "tests"]


def govern(bench, path, command):
    (path / ".agentgate").mkdir()
    (path / ".agentgate" / "policy.yaml").write_text(POLICY % command)
    bench.sh("git add -f .agentgate; git commit -qm policy; git checkout -qb work", path)


def fifty_files(bench):
    """A suite of about ten seconds, in which each test waits for 20 ms."""
    path = bench.folder / "suite"
    (path / "tests").mkdir(parents=True)
    (path / ".gitignore").write_text("__pycache__/\n")
    (path / "cart.py").write_text("import time\ndef total(xs):\n    time.sleep(0.02)\n    return sum(xs)\n")
    tests = "".join(f"def test_{n}():\n    assert cart.total([{n}, 1]) == {n + 1}\n" for n in range(TESTS_IN_A_FILE))
    for number in range(SUITE_FILES):
        (path / "tests" / f"test_part{number}.py").write_text(f"import cart\n{tests}")
    bench.sh("git init -q; git add -A", path)
    govern(bench, path, PYTEST)
    return path


def second_runs(bench):
    path = fifty_files(bench)
    bench.sh("echo '# edit' >> cart.py", path)
    extra = re.findall("scratch checkout", bench.sh(f"{' '.join(CHECK)} 2>&1", path))
    bench.figure("a change that leaves test files alone", len(extra), "further runs", most=0)

    bench.sh("sed -i.bak 's/\\[0, 1]/[1, 0]/' tests/test_part7.py; rm tests/*.bak", path)
    # Once only: the result is remembered, so a second time would not run the earlier tests.
    ours, suite = bench.time(Command(CHECK, path), Command(PYTEST.split(), path), runs=1, warm=0)
    bench.sh("agentgate verify", path)
    bench.ratio(f"check, one of {SUITE_FILES} test files edited", ours, suite, "the suite", most=1.2)


def large_suite(bench):
    """Source that a skip may depend on is looked for in all the base's tests."""
    commands = []
    for files in (1000, 10):
        path = bench.folder / f"skipping-{files}"
        (path / "tests").mkdir(parents=True)
        (path / "cart.py").write_text("".join(f"def total_{n}(xs):\n    return sum(xs)\n" for n in range(1000)))
        for number in range(files):
            tests = "".join(f"def test_{n}():\n    assert total([{n}]) != {number}\n" for n in range(250))
            (path / "tests" / f"test_part{number}.py").write_text(f'pytest.importorskip("numpy")\n{tests}')
        bench.sh("git init -q; git add -A", path)
        govern(bench, path, "sh -c true")
        bench.sh(f"echo '# edit' >> cart.py; {' '.join(CHECK)}", path)
        bench.settle(path)
        commands.append(Command(["agentgate", "verify"], path))
    bench.ratio("verify, 1,000 test files with skips", *bench.time(*commands), "ten such files", most=1.5)


def around_the_command(bench, files):
    path = work_in_progress(bench, files)
    govern(bench, path, "true")
    bench.settle(path)
    unnamed = Command(["agentgate", "check", "--exit-code", "--", "true"], path)
    ours, plain, peer = bench.time(Command(CHECK, path), unnamed, two_fingerprints(bench, path), runs=7)
    what = f"a policy's check of `true`, {files:,} files"
    bench.ratio(what, ours, peer, "two scratch-index fingerprints")
    bench.ratio(what, ours, plain, "the same without a policy")
    commands = [
        Command([program, "verify"], path) for program in ("agentgate", os.environ.get("BENCH_RELEASE")) if program
    ]
    if commands[1:]:  # the program of an earlier release
        bench.sh(f"{commands[1].argv[0]} check tests", path)
        bench.ratio(f"verify with a test command, {files:,} files", *bench.time(*commands), "BENCH_RELEASE")


def checkout(bench):
    path = bench.repository(LARGE)
    source = repo.require(str(path))
    trees = [bench.sh("git rev-parse 'HEAD^{tree}'", path)]
    bench.sh("echo '/* edit */' >> $(git ls-files '*.c' | head -1); git commit -qam edit", path)
    trees.append(bench.sh("git rev-parse 'HEAD^{tree}'", path))
    place = scratch.Checkout(source, str(bench.folder / "checkout"), ignored.find(source))

    def update(tree):
        began = time.perf_counter()
        place.update(tree, (), None, print)
        return Timing((time.perf_counter() - began) * 1000, 0)

    bench.figure("scratch checkout, 80,000 files, made", update(trees[0]).ms / 1000, "s")
    bench.settle(place.root)
    bench.settle(path)
    ours = sorted(update(trees[turn % 2]) for turn in range(1, 8))[3]
    (status,) = bench.time(Command(["git", "status", "-s"], path), runs=7)
    bench.ratio("scratch checkout, 80,000 files, updated", ours, status, "git status", most=2)


def run(bench):
    second_runs(bench)
    large_suite(bench)
    for files in (SMALL, LARGE):
        around_the_command(bench, files)
    checkout(bench)
