"""Which test files a change touches, and what it takes to put the earlier ones back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agentgate_hooks import policy
from agentgate_hooks.git.repo import Repo
from agentgate_hooks.git.trees import Changed, Entry
from agentgate_hooks.policy import Check
from agentgate_hooks.suites import conventions, extras, imports, reach, settings
from agentgate_hooks.suites.definition import Definition
from agentgate_hooks.suites.reader import Texts, TreeReader
from agentgate_hooks.suites.recognition import Recognizer

Earlier = Entry | str | None
"""What a file is in the second run: as the base has it, a text with only its part about testing put back, or absent."""

_ISOLATING_RUNNERS = {"jest", "node", "vitest"}
"""These give each test file modules of its own."""


class SuiteChange(NamedTuple):
    files: Sequence[Changed] = ()
    """Each changed test file, the new ones included. A person's yes is for these."""
    earlier: Mapping[str, Earlier] = {}
    """How to turn the changed project into the one for the second run."""
    needs_second_run: bool = False
    affects_all: bool = False
    """The change to test files may affect tests in files that it does not touch."""
    inline: Mapping[str, str | None] = {}
    """The changed source files that held or may skip tests. Where those changed too, the new text with the earlier."""
    only_tests: Mapping[str, str] = {}
    """Each package.json for the second run, less the linters and coverage floors that the change's own run has met."""
    may_miss_coverage: bool = False
    """The change's own run met the same coverage floor, and no test would run after the miss."""
    may_skip: Sequence[str] = ()
    """The changed source files that may make earlier tests skip. As many of those must then pass as on the base."""


def has_test_files(check: Check) -> bool:
    return bool(check.run) and check.by_exit_code and check.tests != []


def find(
    repo: Repo, start: str, tree: str, files: Sequence[Changed], check: Check, edited: Check, cache: str | None = None
) -> SuiteChange:
    """`files` differ between `start` and `tree`. The base declares `check`, and the change declares `edited`.

    What is learnt about the base's tests is kept in files named after `cache`.
    """
    if not (files and has_test_files(check)):
        return SuiteChange()
    with repo.batched() as repo:
        return _Finder(TreeReader(repo, start), TreeReader(repo, tree), files, check, cache).find(edited)


def touches_tests(repo: Repo, old: str, new: str, files: Sequence[Changed], check: Check) -> bool:
    """Whether any of these differences between two trees is to the check's tests, their settings or its command."""
    if not (files and has_test_files(check)):
        return False
    with repo.batched() as repo:
        return any(_Finder(TreeReader(repo, old), TreeReader(repo, new), files, check).by_kind())


class _Finder:
    def __init__(
        self, base: TreeReader, new: TreeReader, files: Sequence[Changed], check: Check, cache: str | None = None
    ) -> None:
        self.base, self.new, self.files, self.check = base, new, files, check
        paths = [file.path for file in files]
        self.old_command = Definition(check.run or "", check.cwd, base.read, paths)
        self.new_command = Definition(check.run or "", check.cwd, new.read, paths)
        code = [file for file in files if file.path.endswith(conventions.WITH_INLINE_TESTS)]
        self.texts = Texts(base.repo, (side for file in code for side in (file.old, file.new)))
        self.recognizer = Recognizer(check, self.old_command, base, new, self.texts, cache)

    def by_kind(self) -> tuple[dict[str, Earlier], list[Changed], dict[str, str | None]]:
        """Return the changed settings and commands, the changed tests, and the changed source that holds tests."""
        setup: dict[str, Earlier] = {}
        tests: list[Changed] = []
        inline: dict[str, str | None] = {}
        defining = self._changed_definitions()
        for file in self.files:
            scripts = self._scripts(file.path)
            if shared := settings.shared_file(file.path, scripts):
                if scripts or self.recognizer.is_in_scope(file.path):
                    setup.update(self._shared(file, shared))
                if self._may_switch_off_rust_tests(file):
                    inline[file.path] = None
            elif (
                file.path in defining
                or self.recognizer.is_settings(file.path)
                or self.recognizer.hides_earlier_code(file)
            ):
                setup[file.path] = file.old
            elif self.recognizer.is_test_file(file):
                tests.append(file)
            elif self.recognizer.has_inline_tests(file):
                inline[file.path] = self._with_earlier_tests(file)
        return setup, tests, inline

    def find(self, edited: Check) -> SuiteChange:
        setup, tests, inline = self.by_kind()
        known = {*setup, *(file.path for file in tests)}
        skipping = [file.path for file in self.files if file.path not in known and self.recognizer.may_skip_tests(file)]
        inline = {**dict.fromkeys(skipping), **inline}
        is_new_command = _command(self.check) != _command(edited)
        affects_all = is_new_command or bool(setup) or any(self._reaches_others(file, tests) for file in tests)
        # New tests would make up the number of those that skip.
        needs_second_run = affects_all or any(file.old or skipping for file in tests)
        if not (needs_second_run or inline):
            return SuiteChange()
        earlier = {**setup, **{file.path: file.old for file in tests}}
        own = {*earlier, *inline, *([policy.PATH] if is_new_command else [])}
        touched = [file for file in self.files if file.path in own]
        keeps_floor = not (is_new_command or any(map(self._changes_coverage, setup)))
        only_tests = {} if is_new_command else self._only_tests(setup, keeps_floor)
        may_miss_coverage = keeps_floor and self.old_command.ends_with_its_tests()
        return SuiteChange(
            touched, earlier, needs_second_run, affects_all, inline, only_tests, may_miss_coverage, skipping
        )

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

    def _may_switch_off_rust_tests(self, file: Changed) -> bool:
        if not (file.old and file.path.endswith("Cargo.toml") and "cargo" in self.old_command.runners()):
            return False
        return settings.cargo_selection(self.texts[file.old]) != settings.cargo_selection(self.texts[file.new])

    def _with_earlier_tests(self, file: Changed) -> str | None:
        shared = settings.inline_tests(file.path)
        text = self._shared(file, shared).get(file.path) if file.old and file.new else None
        return text if isinstance(text, str) else None

    def _reaches_others(self, file: Changed, tests: Sequence[Changed]) -> bool:
        if conventions.test_of_snapshot(file.path):
            return False
        if not file.path.endswith(conventions.CODE_ENDINGS):
            return file.old is not None
        old, new = self.texts[file.old], self.texts[file.new]
        if conventions.is_test_case(file.path):
            return not self._is_isolated(file.path) and reach.patches(file.path, old, new)
        if file.old:
            return True
        return not conventions.is_in_data_folder(file.path) and self._is_picked_up(file.path, new, tests)

    def _is_picked_up(self, path: str, text: str, tests: Sequence[Changed]) -> bool:
        """Whether a new helper might act on the earlier tests, and not only on the changed ones that import it."""
        used = imports.imported_words(line for file in tests for line in self.texts[file.new].splitlines())
        if path.endswith(".py") and text.strip() and imports.module_name(path) not in used:
            return True
        return reach.patches(path, "", text) or reach.shadows(path, self.base.paths)

    def _is_isolated(self, path: str) -> bool:
        runners = set(self.old_command.runners())
        is_known = self.old_command.test_endings() is not None and runners <= _ISOLATING_RUNNERS
        return is_known and path.endswith(conventions.JAVASCRIPT) and "isolat" not in self.recognizer.settings_text

    def _changes_coverage(self, path: str) -> bool:
        old, new = (extras.coverage_settings(path, side.read(path) or "") for side in (self.base, self.new))
        return old != new

    def _only_tests(self, setup: Mapping[str, Earlier], keeps_floor: bool) -> dict[str, str]:
        keeps_linter = any(extras.is_linter(step.line) for step in self.new_command.steps)
        found = {}
        for path, scripts in self.old_command.package_scripts.items():
            restored = setup.get(path, self.new.read(path))
            text = restored if isinstance(restored, str) else self.texts[restored]
            if reduced := extras.without(text, scripts, linters=keeps_linter, floors=keeps_floor):
                found[path] = reduced
        return found


def _command(check: Check) -> tuple[object, ...]:
    return check.run, check.cwd, dict(check.env), check.report
