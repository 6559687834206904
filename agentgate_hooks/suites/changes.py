"""Which test files a change touches, and what it takes to put the earlier ones back."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import policy
from agentgate_hooks.git import trees
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed, Entry
from agentgate_hooks.policy import Check, patterns
from agentgate_hooks.suites import conventions, settings
from agentgate_hooks.suites.definition import Definition
from agentgate_hooks.suites.runners import RUNNERS

Earlier = Entry | str | None
"""What a file is in the second run: as the base has it, a text with only its part about testing put back, or absent."""

_MAX_TEXT = 4 * 2**20
_RUNNER_ENDINGS = tuple(ending for runner in RUNNERS for ending in runner.endings)
_SETTINGS_OF_DOCTESTS = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")


class SuiteChange(NamedTuple):
    files: Sequence[Changed] = ()
    """Each changed test file, the new ones included. A person's yes is for these."""
    earlier: Mapping[str, Earlier] = {}
    """How to turn the changed project into the one for the second run."""
    needs_second_run: bool = False
    affects_all: bool = False
    """The change to test files may affect tests in files that it does not touch."""
    inline: Mapping[str, str | None] = {}
    """The changed source files that held tests. Where those changed too, the new text with the earlier tests."""


class TreeReader:
    """Reads text files of one tree, each once."""

    def __init__(self, repo: Repo, tree: str) -> None:
        self.repo, self.tree = repo, tree
        self.routes: dict[str, list[str]] = {}
        """For each path that was read, itself and the paths that symbolic links led to."""
        self._texts: dict[str, str | None] = {}

    def read(self, path: str) -> str | None:
        if path not in self._texts:
            route = self.routes[path] = trees.follow_links(self.repo, self.tree, [path])[path]
            entry = trees.entries(self.repo, self.tree, route[-1:]).get(route[-1])
            self._texts[path] = text_of(self.repo, entry) if entry and entry.mode != trees.FOLDER else None
        return self._texts[path]


def text_of(repo: Repo, entry: Entry | None) -> str:
    """Return a file's text. Its id stands in for one that is too large, so that a change to it still shows."""
    if not entry:
        return ""
    found = repo.lookup([entry.oid]).get(entry.oid) if entry.mode != trees.SUBMODULE else None
    if not found or found.size > _MAX_TEXT:
        return entry.oid
    return repo.objects([entry.oid])[entry.oid].decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")


def has_test_files(check: Check) -> bool:
    return bool(check.run) and check.verdict == "exit-code" and check.tests != []


def find(repo: Repo, start: str, tree: str, files: Sequence[Changed], check: Check, edited: Check) -> SuiteChange:
    """`files` differ between `start` and `tree`. The base declares `check`, and the change declares `edited`."""
    if not (files and has_test_files(check)):
        return SuiteChange()
    with repo.batched() as repo:
        return _Finder(repo, start, tree, check, edited).find(files)


class _Finder:
    def __init__(self, repo: Repo, start: str, tree: str, check: Check, edited: Check) -> None:
        self.repo, self.check, self.edited = repo, check, edited
        self.base, self.new = TreeReader(repo, start), TreeReader(repo, tree)
        self.old_command = Definition(check.run or "", check.cwd, self.base.read)
        self.new_command = Definition(check.run or "", check.cwd, self.new.read)
        self.endings = self.old_command.test_endings()
        self.is_read = patterns.matcher(check.paths or ["**"])
        self.is_test_file = conventions.is_test_file if check.tests is None else patterns.matcher(check.tests)

    def find(self, files: Sequence[Changed]) -> SuiteChange:
        earlier: dict[str, Earlier] = {}
        inline: dict[str, str | None] = {}
        defining = self._changed_definitions()
        needs_second_run = affects_all = _command(self.check) != _command(self.edited)
        for file in files:
            scripts = self._scripts(file.path)
            if shared := settings.shared_file(file.path, scripts):
                changed = self._shared(file, shared) if scripts or self._has_tests(file.path) else {}
                earlier.update(changed)
                affects_all |= bool(changed)
            elif file.path in defining or (self._has_tests(file.path) and conventions.is_settings(file.path)):
                earlier[file.path], affects_all = file.old, True
            elif self._is_own_test_file(file.path):
                earlier[file.path] = file.old
                needs_second_run |= file.old is not None
                affects_all |= self._reaches_others(file)
            elif self._held_tests(file):
                inline[file.path] = self._with_earlier_tests(file)
        own = {*earlier, *inline, *([policy.PATH] if _command(self.check) != _command(self.edited) else [])}
        if not (needs_second_run or affects_all or inline):
            return SuiteChange()
        touched = [file for file in files if file.path in own]
        return SuiteChange(touched, earlier, needs_second_run or affects_all, affects_all, inline)

    def _has_tests(self, path: str) -> bool:
        """Whether the check runs any tests, and reads this path."""
        return (self.endings != () or self.check.tests is not None) and self.is_read(path)

    def _scripts(self, path: str) -> set[str]:
        return {*self.old_command.package_scripts.get(path, ()), *self.new_command.package_scripts.get(path, ())}

    def _changed_definitions(self) -> set[str]:
        old, new = self.old_command.parts, self.new_command.parts
        paths = [path for path in {*old, *new} if old.get(path) != new.get(path)]
        # A file that only the new command calls stays as it is, unless it is new itself, as a GNUmakefile may be.
        paths = [path for path in paths if path in old or self.base.read(path) is None]
        return {step for path in paths for reader in (self.base, self.new) for step in reader.routes.get(path, ())}

    def _shared(self, file: Changed, shared: settings.SharedFile) -> dict[str, Earlier]:
        old, new = self.base.read(file.path) or "", self.new.read(file.path) or ""
        if shared.testing_part(old) == shared.testing_part(new):
            return {}
        return {file.path: shared.put_back(old, new) if file.old and file.new else file.old}

    def _is_own_test_file(self, path: str) -> bool:
        """A test in another language is another check's."""
        if not (self._has_tests(path) and self.is_test_file(path)):
            return False
        if self.endings is None or self.check.tests is not None or not conventions.is_test_case(path):
            return True
        return path.endswith(self.endings) or not path.endswith(_RUNNER_ENDINGS)

    def _reaches_others(self, file: Changed) -> bool:
        if file.old and not (conventions.is_test_case(file.path) or test_of_snapshot(file.path)):
            return True
        if not (file.new and file.path.endswith(conventions.CODE_ENDINGS)):
            return False
        old_lines = set(text_of(self.repo, file.old).splitlines())
        added = "\n".join(line for line in text_of(self.repo, file.new).splitlines() if line not in old_lines)
        if posixpath.basename(file.path) == "__init__.py":
            return bool(added.strip())
        return conventions.reaches_other_tests(added) or (not file.old and self._shadows(file.path))

    def _shadows(self, path: str) -> bool:
        """pytest puts a test's folder first on the import path, so a new module there can take another's place."""
        name = posixpath.basename(path).removesuffix(".py")
        if not path.endswith(".py") or conventions.is_test_case(path):
            return False
        folders = [posixpath.join(self.check.cwd, folder) for folder in ("", "src", "lib")]
        places = [posixpath.join(folder, name + ending) for folder in folders for ending in ("", ".py")]
        return name in sys.stdlib_module_names or bool({*places} & {*trees.entries(self.repo, self.base.tree, places)})

    def _held_tests(self, file: Changed) -> bool:
        runners = self.old_command.runners()
        if file.path.endswith(".rs"):
            are_run = self.endings is None or "cargo" in runners
        elif file.path.endswith(".py"):
            texts = [self.base.read(posixpath.join(self.check.cwd, name)) or "" for name in _SETTINGS_OF_DOCTESTS]
            are_run = any("doctest-modules" in text for text in [*texts, *(one.line for one in self.old_command.steps)])
        else:
            are_run = file.path.endswith(conventions.JAVASCRIPT) and "vitest" in runners
        if not (are_run and self.is_read(file.path)):
            return False
        return conventions.has_inline_tests(file.path, text_of(self.repo, file.old))

    def _with_earlier_tests(self, file: Changed) -> str | None:
        shared = settings.inline_tests(file.path)
        text = self._shared(file, shared).get(file.path) if shared and file.new else None
        return text if isinstance(text, str) else None


def _command(check: Check) -> tuple[object, ...]:
    return check.run, check.cwd, dict(check.env), check.report


def test_of_snapshot(path: str) -> str | None:
    """Return the name of the test file, or its stem, that a snapshot belongs to."""
    found = re.search(r"(?:^|/)__snapshots__/([^/]+?)(?:\.snap$|\.ambr$|/)", path)
    return found[1] if found else None


def unaffected_tests(repo: Repo, tree: str, change: SuiteChange) -> list[str]:
    """Return the test cases of a tree that the second run can leave out. Empty unless that saves most of the suite."""
    if change.affects_all or change.inline:
        return []
    cases = {path: entry for path, entry in trees.all_files(repo, tree).items() if _can_be_left_out(path)}
    names = {_stem(test_of_snapshot(file.path) or file.path) for file in change.files}
    packages = {posixpath.dirname(file.path) for file in change.files if file.path.endswith(".go")}
    changed_text = "\n".join(text_of(repo, side) for file in change.files for side in (file.old, file.new))
    mentioned, mentions = set(re.findall(r"[\w.-]+|\w+", changed_text)), _mentions(names)
    mentioned.update(re.findall(r"\w+", changed_text), names, map(_stem, list(mentioned)))
    texts = repo.objects(entry.oid for entry in cases.values())
    unaffected = [
        path
        for path, entry in cases.items()
        if _stem(path) not in mentioned
        and not mentions.search(texts.get(entry.oid, b""))
        and not (path.endswith(".go") and posixpath.dirname(path) in packages)
    ]
    # Leaving tests out takes two runs, one with each version of the changed files.
    return unaffected if len(unaffected) >= 3 * max(2, len(cases) - len(unaffected)) else []


def _can_be_left_out(path: str) -> bool:
    """In Rust, a test file outside tests/ is a module that another file names."""
    return conventions.is_test_case(path) and (not path.endswith(".rs") or "src" not in path.split("/"))


def _stem(path: str) -> str:
    name = posixpath.basename(path)
    return posixpath.splitext(name)[0] if name.endswith(conventions.CODE_ENDINGS) else name


def _mentions(names: Iterable[str]) -> re.Pattern[bytes]:
    choices = "|".join(map(re.escape, names)).encode(errors="surrogateescape")
    return re.compile(rb"\b(?:%s)\b" % choices)
