"""What a project's layout says about two ways to start pytest. In doubt, they differ."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence

from agentgate_hooks import state
from agentgate_hooks.checkouts import python_imports
from agentgate_hooks.git import search
from agentgate_hooks.git.index import Index
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.status import StatusScan

_SETTINGS = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
"""In the order in which pytest looks for them."""
_COLLECTED = r"(^|/)(test_[^/]*\.py|[^/]*_test\.py|test[^/]*\.txt)$"
_MAX_FILE = 2**20


class Layout:
    def __init__(self, repo: Repo, folder: str, search_path: Sequence[str]) -> None:
        self.repo, self.folder, self.search_path = repo, folder, search_path
        scan, inside = StatusScan(Index.of(self.repo, strict=False)), f"{folder}/".removeprefix(f"{self.repo.root}/")
        paths = (*scan.start_untracked().listing.all(), *scan.untracked)
        self.files = {path.removeprefix(inside) for path in paths if path.startswith(inside)}
        self.tests = [path for path in self.files if re.search(_COLLECTED, path)]
        self.settings = next(filter(None, map(self._section, _SETTINGS)), "")

    def _section(self, name: str) -> str:
        text = state.read_start(os.path.join(self.folder, name), _MAX_FILE).decode(errors="replace")
        found = re.search(r"(?ms)^\[(tool[.:])?pytest.*?(?=^\[|\Z)", text)
        if "pytest" in name and name in self.files:  # such a file counts even when it is empty
            return f"{text}\n"
        return found[0] if found else ""

    def _paths(self, key: str) -> list[str]:
        found = re.search(rf"(?m)^{key} *=( *\[[^\]]*|.*(?:\n[ \t].*)*)", self.settings)
        return [posixpath.normpath(path) for path in re.findall(r"[\w*./-]+", found[1])] if found else []

    def has_all_tests_in(self, path: str) -> bool:
        """Return whether `pytest PATH` collects just what `pytest` does."""
        path = path and posixpath.normpath(path)
        if not path or any(f"{path}/{name}" in self.files for name in _SETTINGS):
            return False
        if listed := self._paths("testpaths"):
            return listed == [path]
        if re.search("addopts|python_files", self.settings):  # these may have other files collected
            return path == "."
        return path == "." or (bool(self.tests) and all(test.startswith(f"{path}/") for test in self.tests))

    def needs_folder_on_path(self) -> bool:
        """Return whether tests may import something else under `python -m pytest`, which adds the current folder."""
        if self._paths("pythonpath") == ["."]:
            return False
        is_added = "conftest.py" in self.files or all(map(self._adds_folder, self.tests))
        if self.tests and is_added and "import-mode" not in self.settings and "__init__.py" not in self.files:
            return False
        installed = set(python_imports.editable_folders(self.folder, {"PATH": os.pathsep.join(self.search_path)}))
        tops = {path.partition("/")[0].removesuffix(".py") for path in self.files if path.endswith(".py")}
        names = [
            name for name in tops if name.isidentifier() and not {self.folder, f"{self.folder}/{name}"} & installed
        ]
        importing = rf"""(\b(from|import) +|['"])({"|".join(names)})\b(?!['"/])"""
        return bool(names) and any(
            re.search(importing, line) for _, line in search.lines_with(self.repo, names, ["*.py"])
        )

    def _adds_folder(self, test: str) -> bool:
        """Return whether pytest puts the folder on the path for this test: it adds the first one that is no package."""
        return all(f"{test[: slash.start()]}/__init__.py" in self.files for slash in re.finditer("/", test))
