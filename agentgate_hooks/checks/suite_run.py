"""One run of a policy's test command: the variables that it gets, and what its runner's own report says."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from agentgate_hooks import state
from agentgate_hooks.checkouts import python_imports
from agentgate_hooks.checks import environment, verdict
from agentgate_hooks.checks.findings import TestRun
from agentgate_hooks.checks.process import Sink
from agentgate_hooks.checks.results import RunMethod
from agentgate_hooks.git.location import Location
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.policy import virtual_env
from agentgate_hooks.suites import conventions, reports, settings
from agentgate_hooks.suites.definition import Definition
from agentgate_hooks.suites.runners import RUNNERS, Runner

MAX_OUTPUT = 32 * 2**20
"""Of each stream, only this much of the end is read."""
_MAX_EXCERPT, _MAX_NAMES, _MAX_FILE = 6000, 100, 4 * 2**20
_TERMINAL_CODE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])|\r(?=\n)"
_WIDE_HEADING = r"(?m)^[=_]*(===|___) (.+) [=_]{3,}$"
_FIRST_FAILURE = (
    r"(?m)^(=+ (FAILURES|ERRORS)|(FAIL|ERROR): |\s*not ok | *\u25cf | *FAIL | +\d+ failing| *--- FAIL|failures:"
    r"|\[ERROR\])"
)


class SuiteRun:
    def __init__(self, place: Repo | Location, way: RunMethod) -> None:
        self.place, self.way = place, way
        self.command = Definition(way.checker, way.cwd, self._read)
        self._certain = self.command.runners()
        self.runners = [runner for runner in RUNNERS if runner.name in self._certain]
        self._streams: list[bytearray] = []
        self._noise = "|".join(runner.noise for runner in self.runners if runner.noise)

    def _read(self, path: str) -> str | None:
        file = os.path.join(self.place.root, path)
        if not os.path.isfile(file):
            return None
        return state.read_start(file, _MAX_FILE).decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def variables(self, inherited: Mapping[str, str], project: state.State, others: Sequence[str]) -> dict[str, str]:
        """`others` are checkouts of the same project, besides those that git knows of."""
        found = environment.for_tests(inherited, self.place.root)
        found |= {**environment.writable_caches(found, project), **self.way.env}
        for name, option in (pair for runner in self.runners for pair in runner.variables(self._settings).items()):
            found[name] = f"{found.get(name, '')} {option}".strip()
        endings = self.command.test_endings()
        if isinstance(self.place, Repo) and (endings is None or ".py" in endings):
            others = others or python_imports.other_checkouts(self.place, found)
        if others:
            found.update(self._borrowed_environment(found, others))
            folder = project.writable().shared("python-startup")
            found.update(python_imports.redirect(found, self.place.root, list(others), folder))
        return found

    def _borrowed_environment(self, variables: Mapping[str, str], others: Sequence[str]) -> dict[str, str]:
        """Put another checkout's virtual environment on the PATH, if the command names one that this worktree lacks."""
        if not (named := virtual_env.split(self.way.checker)):
            return {}
        own, *elsewhere = (os.path.join(root, self.way.cwd, named[0], "bin") for root in (self.place.root, *others))
        if os.path.isdir(own) or variables.get("VIRTUAL_ENV"):
            return {}
        folder = next(filter(os.path.isdir, elsewhere), None)
        return {"PATH": os.pathsep.join([folder, *os.get_exec_path(variables)])} if folder else {}

    def reading(self, show: Sink) -> Sink:
        """Return a sink for one of the command's streams, which passes on all but the lines that only we asked for."""
        self._streams.append(kept := bytearray())
        noise, unfinished = re.compile(self._noise.encode()), bytearray()

        def take(data: bytes) -> None:
            kept.extend(data)
            del kept[:-MAX_OUTPUT]
            if self._noise:
                *lines, unfinished[:] = (unfinished + data).split(b"\n")
                data = b"".join(line + b"\n" for line in lines if not noise.match(line))
            show(data)

        return take

    def weigh(self, given: verdict.Verdict, began: float) -> verdict.Verdict:
        """Return the verdict of the exit status, with the counts. A pass that the report does not bear out is none."""
        output = re.sub(_TERMINAL_CODE, "", "\n".join(stream.decode(errors="replace") for stream in self._streams))
        run = reports.Run(output, os.path.join(self.place.root, self.way.cwd), began)
        if self.way.report:
            junit = reports.junit(run, [self.way.report])
            reported, doubt = [junit] if junit else [], _junit_doubt(self.way.report, junit)
        else:
            found = [(runner, runner.read(run)) for runner in RUNNERS if self._may_have_run(runner)]
            reported = [report for _, report in found if report]
            doubt = next(filter(None, (self._doubt(runner, report) for runner, report in found)), "")
        tests = TestRun(
            passed=sum(report.passed for report in reported) if reported else None,
            failed=sum(report.failed for report in reported),
            failures=[name[:300] for report in reported for name in report.failures][:_MAX_NAMES],
        )
        if given.outcome == verdict.PASS and doubt:
            reason = f"the command exited with 0, but {doubt}"
            given = given._replace(outcome=verdict.UNCHECKED, reason=reason, cause=verdict.NO_REPORT)
        return given._replace(
            tests=tests if given.outcome == verdict.PASS else tests._replace(output=self._excerpt(output))
        )

    def _may_have_run(self, runner: Runner) -> bool:
        return runner in self.runners or self.command.test_endings() is None

    def _doubt(self, runner: Runner, report: reports.Report | None) -> str:
        """Return why an exit status of 0 would be no pass, going by one runner's report."""
        is_known = runner in self.runners
        if report is None:
            unfinished = runner.name if self._certain.get(runner.name) and self._has_tests(runner) else ""
        elif report.ended_in_failure and is_known:
            return f"{runner.name} reports failed tests"
        else:  # a runner that was not foreseen did not get its variables
            unfinished = report.cut_short if is_known or not runner.variables("") else ""
        if not unfinished or re.search(runner.other_output, self._settings):
            return ""
        return f"{unfinished} ended before it reported on its tests"

    def _has_tests(self, runner: Runner) -> bool:
        folder, patterns = os.path.join(self.place.root, self.way.cwd), runner.reports_only_with
        return not patterns or any(glob.glob(pattern, root_dir=folder) for pattern in patterns)

    @cached_property
    def _settings(self) -> str:
        """The text of the command, and of the settings that its runners may read."""
        texts = [
            self.way.checker,
            *self.way.env.values(),
            *(text for part in self.command.parts.values() for text in part),
        ]
        for folder in {step.folder for step in self.command.steps}:
            for path in (os.path.join(folder, file) for file in state.names(os.path.join(self.place.root, folder))):
                if shared := settings.shared_file(path, ()):
                    texts.append(str(shared.testing_part(self._read(path) or "")))
                elif conventions.is_settings(path):
                    texts.append(self._read(path) or "")
        return "\n".join(texts)

    def _excerpt(self, output: str) -> str:
        """Return the output from the first failure on, or else its end. The middle of a long one is cut out."""
        output = output.replace(f"{self.place.root}/", "")  # a scratch checkout's path means nothing to the reader
        first = re.search(_FIRST_FAILURE, output)
        start = first.start() if first else max(0, len(output) - _MAX_EXCERPT)
        lead = output[max(0, start - 2000) : start].splitlines()[-5:] if self._noise else []  # go logs before it says
        lines = [
            line for line in [*lead, *output[start:].splitlines()] if not (self._noise and re.match(self._noise, line))
        ]
        text = re.sub(_WIDE_HEADING, r"\1 \2", "\n".join(lines).strip())
        if len(text) <= _MAX_EXCERPT:
            return text
        head, tail = text[: _MAX_EXCERPT - 1000].rpartition("\n")[0], text[-1000:].partition("\n")[2]
        return f"{head}\n...\n{tail}"


def _junit_doubt(pattern: str, report: reports.Report | None) -> str:
    if report is None:
        return f"it wrote no JUnit report to {pattern}"
    return f"{pattern} reports failed tests" if report.failed else ""
