"""Read how many tests passed, and which failed, from what a test runner printed or wrote."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgate_hooks import state

_MAX_SOURCE = 2**20


class Run(NamedTuple):
    """One finished test command."""

    output: str
    """Standard output, then standard error, without terminal codes."""
    folder: str
    began: float
    """A report file that is older than this is from another run."""


class Report(NamedTuple):
    passed: int
    failed: int
    failures: Sequence[str] = ()
    """The names of failed tests, as far as the runner gives them."""
    ended_in_failure: bool = False
    """The runner's last summary counts a failure. An earlier one may have been retried."""
    cut_short: str = ""
    """The part of the suite that ended before it had reported."""


def _number(word: str, summary: str) -> int:
    return sum(int(number) for number in re.findall(rf"(?<!\d)(\d{{1,18}}) (?:{word})\b", summary))


def _total(counts: Sequence[tuple[int, int]], failures: Iterable[str] = (), cut_short: str = "") -> Report | None:
    """Add up each summary's passed and failed tests. None if there was no summary."""
    if not counts:
        return None
    passed, failed = map(sum, zip(*counts, strict=True))
    return Report(passed, failed, list(dict.fromkeys(failures)), bool(counts[-1][1]), cut_short)


def pytest(run: Run) -> Report | None:
    summaries = re.findall(
        r"(?m)^(?:=+ )?(no tests ran|\d+ (?!passing)[a-z][\w ,]*) in \d[\d.]*s(?: \(.*\))?[ =]*$", run.output
    )
    counts = [(_number("passed", text), _number("failed|errors?", text)) for text in summaries]
    if not counts and re.search(r"(?m)\[100%\]$", run.output):  # with -qq there are only the dots
        marks = "".join(re.findall(r"(?m)^([.sxXFEu,-]+) *\[ *\d+%\]$", run.output))
        counts = [(marks.count("."), marks.count("F") + marks.count("E"))]
    failures = re.findall(r"(?m)^(?:FAILED|ERROR) (\S+\.\w+(?:::.+?)?)(?: - .*)?$", run.output)
    failures = failures or re.findall(r"(?m)^___+ (\S.*?) _+$", run.output)  # -r can turn that list off
    if not counts and re.search(r"(?m)^=+ test session starts", run.output):
        return Report(0, 0, cut_short="pytest")
    stopped = re.search(r"(?m)^!+ _pytest\.outcomes\.Exit", run.output)
    return _total(counts, failures, "pytest" if stopped else "")


def unittest(run: Run) -> Report | None:
    counts = []
    for ran, details in re.findall(r"(?m)^Ran (\d+) tests? in .*\n+(?:OK|FAILED|NO TESTS RAN)(.*)", run.output):
        others = {kind.strip(): int(number) for kind, number in re.findall(r"([a-z ]+)=(\d+)", details)}
        failed = others.get("failures", 0) + others.get("errors", 0)
        counts.append((max(0, int(ran) - sum(others.values())), failed))
    return _total(counts, re.findall(r"(?m)^(?:FAIL|ERROR): (\S+ \(.+?\))", run.output))


def node(run: Run) -> Report | None:
    summary = r"(?m)^[#\u2139] pass (\d+)\n[#\u2139] fail (\d+)\n[#\u2139] cancelled (\d+)"
    counts = [
        (int(passed), int(failed) + int(cancelled)) for passed, failed, cancelled in re.findall(summary, run.output)
    ]
    failures = re.findall(r"(?m)^[ \t]*(?:not ok \d+ -|\u2716) (?!failing tests:)(.+?)(?: \([\d.]+ms\))?$", run.output)
    # node counts a file that exits with 0 before its first test as one passed test, under the file's name.
    silent = re.findall(r"(?m)^(?:ok \d+ -|\u2714) ([^\n\0]+\.[cm]?[jt]sx?)(?: \([\d.]+ms\))?$", run.output)
    return _total(counts, failures, _first_with_tests(run.folder, silent))


def _first_with_tests(folder: str, paths: Iterable[str]) -> str:
    """Return the name of the first of these JavaScript files that declares a test, or an empty string."""
    declaring = rb"(?m)^(?:\w*\.)?(?:await )?(?:test|it|describe|suite)\(|node:test['\"]\)(?:\.\w+)?\("
    for path in paths:
        files = _files_named(folder, path)
        if files and all(re.search(declaring, state.read_start(file, _MAX_SOURCE)) for file in files):
            return os.path.basename(path)
    return ""


def _files_named(folder: str, path: str) -> list[str]:
    """Return the files that a reported path may mean. Newer nodes give it from its workspace package."""
    if os.path.isabs(path):
        return [path]
    found = (file for depth in range(4) for file in glob.glob("*/" * depth + glob.escape(path), root_dir=folder))
    return [os.path.join(folder, file) for file in found if "node_modules/" not in file]


def jest(run: Run) -> Report | None:
    summaries = re.findall(r"Test Suites: (.{0,200}total)\n.*?Tests: (.{0,200}total)", run.output)
    counts = [
        (_number("passed", tests), _number("failed", tests) or _number("failed", files)) for files, tests in summaries
    ]
    counts += [(0, 0)] * run.output.count("No tests found, exiting with code")
    named = re.findall(r"(?m)^ *\u25cf (?!Console$|Test suite failed|Validation|Deprecation)(.+)", run.output)
    return _total(counts, named or re.findall(r"(?m)^ ?FAIL +(\S+)", run.output))


def vitest(run: Run) -> Report | None:
    summaries = re.findall(r"Test Files  (.{0,200})\n.*?Tests  (.*)", run.output)
    counts = [
        (_number("passed", tests), _number("failed", tests) or _number("failed", files)) for files, tests in summaries
    ]
    counts += [(0, 0)] * run.output.count("No test files found, exiting with code")
    return _total(counts, re.findall(r"(?m)^ *FAIL  (.+?)(?: \[ .* \])?$", run.output))


def mocha(run: Run) -> Report | None:
    summaries = re.findall(r"(?m)^ +(\d+) passing \(\w+\)\n(?: +\d+ pending\n)?(?: +(\d+) failing)?", run.output)
    counts = [(int(passed), int(failed or 0)) for passed, failed in summaries]
    titles = re.findall(r"(?m)^  \d+\) ((?:.*\n {5,}){0,20}?.*):$", run.output.partition(" failing\n")[2])
    return _total(counts, (" ".join(title.split()) for title in titles))


def tape(run: Run) -> Report | None:
    """It counts assertions, and takes one that is skipped or still to do for a pass."""
    summaries = re.findall(r"(?m)^# tests \d+\n# pass  (\d+)\n(?:# (?:skip|todo) .*\n)*(?:# fail  (\d+))?", run.output)
    if not (report := _total([(int(passed), int(failed or 0)) for passed, failed in summaries])):
        return None
    failures, title, not_run = [], "", 0
    for line in run.output.splitlines():
        if line.startswith("# "):
            title = line[2:]
        elif re.match(r"(not )?ok .*# (SKIP|TODO)\b", line):
            not_run += 1
        elif line.startswith("not ok "):
            failures.append(title)
    return report._replace(passed=max(0, report.passed - not_run), failures=list(dict.fromkeys(failures)))


def tap(run: Run) -> Report | None:
    """It counts assertions."""
    totals = [dict(re.findall(r"(\w+): (\d+)", text)) for text in re.findall(r"(?m)^# \{ (total: .*) \}$", run.output)]
    counts = [(int(total.get("pass", 0)), int(total.get("fail", 0))) for total in totals]
    if not counts and re.search(r"(?m)^# time=\d", run.output):  # before version 18 there are no totals
        results = re.findall(r"(?m)^ *(ok|not ok) \d+(?!.*# (?:SKIP|TODO|time=))", run.output)
        counts = [(results.count("ok"), results.count("not ok"))]
    failures = re.findall(r"(?m)^ +not ok \d+ - (.+) # time=", run.output)
    silent = re.findall(r"(?m)^ok \d+ - (.+) # SKIP no tests found$", run.output)
    return _total(counts, failures, _first_with_tests(run.folder, silent))


def ava(run: Run) -> Report | None:
    summary = "\n".join(re.findall(r"(?m)^  \d+ tests? (?:passed|failed|skipped|todo)$", run.output))
    counts = [(_number("tests? passed", summary), _number("tests? failed", summary))]
    return _total(counts if summary else [], re.findall(r"(?m)^  \u2718 \[fail\]: (.+)", run.output))


def go(run: Run) -> Report | None:
    """Needs `go test -v`. A test with subtests is not counted beside them."""
    packages = re.findall(r"(?m)^(ok|FAIL|\?) *\t", run.output)
    results = re.findall(r"(?m)^ *--- (PASS|FAIL|SKIP): (\S+)", run.output)
    followers = [*(name for _, name in results[1:]), ""]
    tests = [result for result, after in zip(results, followers, strict=False) if not after.startswith(f"{result[1]}/")]
    failures = [name for outcome, name in tests if outcome == "FAIL"]
    failures = failures or re.findall(r"(?m)^FAIL\t(\S+ \[.*\]|\S+)", run.output)
    silent = re.findall(r"(?m)(?:\A|^(?!PASS$|coverage: ).*\n)(?=ok +\t([^\s\0]+))", run.output)
    ended = [package for package in silent if not _has_test_main(run.folder, package)]
    counts = [(sum(outcome == "PASS" for outcome, _ in tests), len(failures))]
    return _total(counts if packages else [], failures, ended[0] if ended else "")


def _has_test_main(folder: str, package: str) -> bool:
    """A package's own TestMain may rightly decide to run no test."""
    names = package.split("/")
    folders = (os.path.join(glob.escape(folder), *names[start:]) for start in range(len(names) + 1))
    files = (file for place in folders for file in glob.glob(os.path.join(place, "*_test.go")))
    return any(b"func TestMain(" in state.read_start(file, _MAX_SOURCE) for file in files)


def cargo(run: Run) -> Report | None:
    summaries = re.findall(r"(?m)^test result: \w+\. (.*)|^ +Summary \[.*\] [\d/]+ tests? run: (.*)", run.output)
    counts = [(_number("passed", "".join(text)), _number("failed", "".join(text))) for text in summaries]
    failures = re.findall(r"(?m)^---- (.+) stdout ----$", run.output)
    begun = len(re.findall(r"(?m)^running \d+ tests?$", run.output))
    return _total(counts, failures, "a test binary" if begun > len(summaries) else "")


def rspec(run: Run) -> Report | None:
    counts = []
    for total, rest in re.findall(r"(?m)^(\d+) examples?, (\d+ failures?.*)", run.output):
        failed = _number("failures?", rest)
        counts.append((max(0, int(total) - failed - _number("pending", rest)), failed + _number("errors?", rest)))
    return _total(counts, re.findall(r"(?m)^rspec \S+ # (.+)", run.output))


def maven(run: Run) -> Report | None:
    """With -q, Maven prints no count, but it always writes these files."""
    # The search is slow in a large project, and it is made for every command that agentgate cannot see into.
    if not any(glob.glob(pattern, root_dir=run.folder) for pattern in ("pom.xml", "*/pom.xml")):
        return None
    return junit(run, [f"{'*/' * depth}target/*-reports/TEST-*.xml" for depth in range(5)])


def junit(run: Run, patterns: Iterable[str]) -> Report | None:
    """Read the JUnit files that this run wrote. None if there is none, or one cannot be read."""
    from xml.etree import ElementTree

    paths = {path for pattern in patterns for path in glob.glob(pattern, root_dir=run.folder, recursive=True)}
    files = [os.path.join(run.folder, path) for path in sorted(paths)]
    fresh = [file for file in files if os.path.isfile(file) and os.path.getctime(file) >= run.began]
    passed, failures = 0, []
    try:
        for case in (node for file in fresh for _, node in ElementTree.iterparse(file) if node.tag == "testcase"):
            marks = {child.tag for child in case}
            if marks & {"failure", "error"}:
                failures.append(".".join(filter(None, (case.get("classname"), case.get("name")))))
            elif "skipped" not in marks:
                passed += 1
            case.clear()
    except (ElementTree.ParseError, LookupError, ValueError):  # the last two are for its declared encoding
        return None
    return _total([(passed, len(failures))] if fresh else [], failures)
