"""Find a project's test suites, and the command that runs each."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks.git.index import Index
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan
from agentgate_hooks.suites import conventions
from agentgate_hooks.suites.definition import Definition
from agentgate_hooks.worktree import build_output

MAX_DEPTH, MAX_SUITES = 3, 20
_NOT_THE_PROJECT = r"(^|/)(\.\w+|examples?|samples?|vendor|third[-_]party|templates?|docs?|benchmarks?|node_modules)/"
_MAX_READ = 2**20
_UMBRELLAS = (("Makefile", r"(?m)^test *:(?!:?=)", "make test"), ("justfile", r"(?m)^test(?: .*)?:(?!=)", "just test"))
_BY_MANIFEST = (
    ("node", "package.json", r'"test"\s*:\s*"(?!echo \\"Error)', "npm test", ".js"),
    ("rust", "Cargo.toml", "", "cargo test", ".rs"),
    ("go", "go.mod", "", "go test ./...", ".go"),
    ("gradle", "gradlew", "", "./gradlew test", ".java"),
    ("maven", "pom.xml", "", "mvn -q test", ".java"),
    ("elixir", "mix.exs", "", "mix test", ".exs"),
    ("ruby", ".rspec", "", "rspec", ".rb"),
)
"""The language, a file, what that must hold, the command, and how its test files end."""
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"}
_VITEST_THAT_ENDS = r'"version": *"(3\.[2-9]|[4-9]\.|\d\d)'
"""From 3.2 on, vitest watches only at a terminal."""
_PYTHON_MANAGERS = {"uv.lock": "uv run", "poetry.lock": "poetry run", "pdm.lock": "pdm run"}
_PYTEST_FILES = ("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements-dev.txt", "requirements.txt")
_REFRESHED = {"uv.lock": "uv.lock", "pixi.lock": "pixi.lock", "Cargo.toml": "Cargo.lock", "Gemfile": "Gemfile.lock"}
"""Where the first file exists, running the tests may rewrite the second."""


class Suite(NamedTuple):
    language: str
    folder: str
    run: str
    ending: str = ""
    env: Mapping[str, str] = {}
    may_change: Sequence[str] = ()
    setup: str = ""
    """The command that a new checkout needs before it can run the suite."""


def find(repo: Repo) -> list[Suite]:
    """Return each suite that no suite before it runs too, those of the root first."""
    scan = StatusScan(Index.of(repo, strict=False))
    project = _Project(repo.root, [*scan.listing.all(), *scan.untracked])
    found: list[Suite] = []
    for folder in project.folders():
        for suite in project.suites(folder):
            if not any(project.runs_too(outer, suite) for outer in found):
                found.append(suite._replace(may_change=project.refreshed(folder)))
    return found[:MAX_SUITES]


class _Project:
    def __init__(self, root: str, files: Sequence[str]) -> None:
        self.root, self.files = root, files

    def read(self, path: str) -> str | None:
        file = os.path.join(self.root, path)
        if not os.path.isfile(file):
            return None
        with open(file, encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(_MAX_READ)

    def holds(self, folder: str, name: str, pattern: str = "") -> bool:
        text = self.read(posixpath.join(folder, name))
        return text is not None and bool(re.search(pattern, text))

    def folders(self) -> list[str]:
        names = {*build_output.MANIFESTS, "pytest.ini", "manage.py", "gradlew"} - {"Makefile"}
        paths = [path for path in self.files if posixpath.basename(path) in names and path.count("/") <= MAX_DEPTH]
        own = [path for path in paths if not (re.search(_NOT_THE_PROJECT, path) or conventions.is_in_test_folder(path))]
        return sorted({"", *map(posixpath.dirname, own)}, key=lambda folder: (folder.count("/") + bool(folder), folder))

    def suites(self, folder: str) -> Iterator[Suite]:
        umbrella = next((run for name, pattern, run in _UMBRELLAS if self.holds(folder, name, pattern)), None)
        if umbrella:
            yield Suite("", folder, umbrella, setup=self._poetry_setup(folder))
        for language, name, pattern, run, ending in _BY_MANIFEST:
            if self.holds(folder, name, pattern):
                suite = Suite(language, folder, run, ending)
                if language == "ruby" and self.holds(folder, "Gemfile"):
                    suite = suite._replace(run=f"bundle exec {run}")
                yield self._node(suite) if language == "node" else suite
        if command := self._python(folder):
            yield Suite("python", folder, command, ".py", self._import_path(folder), setup=self._poetry_setup(folder))

    def _import_path(self, folder: str) -> dict[str, str]:
        """Return the import path for tests that no package or setting connects to the code."""
        if any(self.holds(folder, name) for name in (*_PYTEST_FILES, "setup.py", "setup.cfg", "manage.py", "tox.ini")):
            return {}
        if self.holds(folder, "pyproject.toml", r"(?m)^\[(build-system|tool\.poetry)\]|pythonpath"):
            return {}
        has_src = any(path.startswith(posixpath.join(folder, "src/")) and path.endswith(".py") for path in self.files)
        return {"PYTHONPATH": ".:src" if has_src else "."}

    def _poetry_setup(self, folder: str) -> str:
        """Poetry finds an environment outside the project by the project's path, so another checkout has none."""
        if not self.holds(folder, "poetry.lock") or self.holds(folder, ".venv/pyvenv.cfg"):
            return ""
        return f"(cd {shlex.quote(folder)} && poetry install)" if folder else "poetry install"

    def _node(self, suite: Suite) -> Suite:
        locks = (
            run for name, run in _PACKAGE_MANAGERS.items() if self.holds(suite.folder, name) or self.holds("", name)
        )
        return suite._replace(run=next(locks, suite.run), env={"CI": "true"} if self._watches(suite.folder) else {})

    def _watches(self, folder: str) -> bool:
        """Whether the test script waits for edits even without a terminal, unless CI is set.

        It is set only then, because an agent's own run of the script lacks it and so would not count.
        """
        script = r'"test"\s*:\s*"[^"]*'
        if self.holds(folder, "package.json", f"{script}vitest(?! (--)?run)"):
            manifest = "node_modules/vitest/package.json"
            return not any(self.holds(place, manifest, _VITEST_THAT_ENDS) for place in (folder, ""))
        return self.holds(folder, "package.json", f"{script}react-scripts test")

    def _python(self, folder: str) -> str | None:
        inner = tuple(
            f"{other}/"
            for other in self.folders()
            if other != folder and other.startswith(folder) and self._is_python(other)
        )
        inside = [
            path for path in self.files if path.startswith(posixpath.join(folder, "")) and not path.startswith(inner)
        ]
        tests = [path for path in inside if path.endswith(".py") and conventions.is_test_case(path)]
        has_settings = any(self.holds(folder, name) for name in _PYTEST_FILES)
        names_pytest = has_settings or any(self.holds(folder, name, "pytest") for name in _PYTHON_MANIFESTS)
        environment = next(
            (name for name in (".venv", "venv", "env", ".env") if self.holds(folder, f"{name}/pyvenv.cfg")), ""
        )
        if not names_pytest and self.holds(folder, "manage.py", "django"):
            run = "python manage.py test"
        elif not (tests or (names_pytest and not inner)) or (folder and not self._is_python(folder)):
            return None
        elif self._needs_tox(folder, environment):
            return "tox -q -e py"
        elif names_pytest or not self._lacks_pytest(folder, environment, tests):
            run = "pytest -q"
        else:
            start = posixpath.relpath(f"/{posixpath.dirname(min(tests, key=len))}", f"/{folder}")
            is_package = start == "." or self.holds(folder, f"{start}/__init__.py")
            run = "python3 -m unittest" if is_package else f"python3 -m unittest discover -s {shlex.quote(start)}"
        if manager := next((run for name, run in _PYTHON_MANAGERS.items() if self.holds(folder, name)), None):
            return f"{manager} {run}"
        # On the PATH, and not in the command, so that the same line works where there is no such folder, as in CI.
        return f'PATH="$PWD/{environment}/bin:$PATH" {run}' if environment else run

    def _is_python(self, folder: str) -> bool:
        return any(self.holds(folder, name) for name in (*_PYTHON_MANIFESTS[:4], "pytest.ini", "manage.py"))

    def _has_pytest(self, folder: str, environment: str) -> bool:
        return self.holds(folder, f"{environment}/bin/pytest") if environment else bool(shutil.which("pytest"))

    def _needs_tox(self, folder: str, environment: str) -> bool:
        """Return whether tox is the only installed way to run the tests."""
        is_managed = any(self.holds(folder, name) for name in _PYTHON_MANAGERS)
        uses_tox = self.holds(folder, "tox.ini", r"(?m)^\[testenv\]") and bool(shutil.which("tox"))
        return uses_tox and not (is_managed or self._has_pytest(folder, environment))

    def _lacks_pytest(self, folder: str, environment: str, tests: Sequence[str]) -> bool:
        """Return whether the tests are written for unittest, and pytest is not installed."""
        use_unittest = all(self.holds("", path, r"\bTestCase\b") for path in tests[:20])
        return use_unittest and not self._has_pytest(folder, environment)

    def runs_too(self, outer: Suite, inner: Suite) -> bool:
        """Return whether one suite's command also runs another's tests."""
        if not f"{inner.folder}/".startswith(posixpath.join(outer.folder, "")):
            return False
        if outer.language == inner.language == "go" or not inner.language:
            return not outer.language  # each Go module is tested by itself
        if outer.language == inner.language == "python":
            return False  # the inner one has settings, and perhaps an environment, of its own
        if outer.language == inner.language:
            return outer.language != "rust" or self.holds(outer.folder, "Cargo.toml", r"\[workspace\]")
        endings = Definition(outer.run, outer.folder, self.read).test_endings()
        return not outer.language if endings is None else inner.ending in endings

    def refreshed(self, folder: str) -> list[str]:
        return [posixpath.join(folder, lock) for name, lock in _REFRESHED.items() if self.holds(folder, name)]
