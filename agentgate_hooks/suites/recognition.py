"""Tell which changed files belong to one check's tests: by their names, their text, and what the runner is told."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property

from agentgate_hooks.git import trees
from agentgate_hooks.git.trees import Changed
from agentgate_hooks.policy import Check, patterns
from agentgate_hooks.suites import conventions, settings, skip_index, skips
from agentgate_hooks.suites.definition import Definition
from agentgate_hooks.suites.reader import Texts, TreeReader
from agentgate_hooks.suites.runners import RUNNERS
from agentgate_hooks.suites.steps import join

_RUNNER_ENDINGS = tuple(ending for runner in RUNNERS for ending in runner.endings)
_LOADING_OPTION = (
    r"(?:(?<![\w-])-[cr] (?!\S*\.txt\b)"  # a .txt file there is a list of requirements for pip
    r"|--(?:config|config-file|rcfile|require|import|loader|file|[\w-]*reporter)[= ]|\s@|^cat )(\S+)"
)
_LOADING_KEY = (
    r"\b(?:require|import|file|setupFiles\w*|global(?:Setup|Teardown)|test(?:Environment|Runner|Sequencer)|preset"
    r"""|runner|reporters?|snapshotSerializers)["']?[ \t]*:\s*(\[[^\]]*|(?:- .*\s*)+|[^,\n]*)"""
)
_PYTEST_PLUGINS = r"""(?<![\w-])-p["', ]+([\w.]+)|pytest_plugins.*?= *(\[[^\]]*|\([^)]*|.*)"""
_COLLECTING = r"(?:--doctest-glob[= ]|^doctest |^python_files *=)(\s*\[[^\]]*|.*(?:\n[ \t]+[^=\n]+$)*)"
_ENTRY_POINTS = ("index", "main", "__init__")


class Recognizer:
    """`command` is the check's in the base."""

    def __init__(
        self, check: Check, command: Definition, base: TreeReader, new: TreeReader, texts: Texts, cache: str | None
    ) -> None:
        self.check, self.command, self.base, self.new, self.texts = check, command, base, new, texts
        self._cache = cache
        self._endings = command.test_endings()
        self._is_read = patterns.matcher(check.paths or ["**"])
        self._is_listed = None if check.tests is None else patterns.matcher(check.tests)
        self._holds_tests: dict[str, bool] = {}

    def is_in_scope(self, path: str) -> bool:
        """Whether the check runs any tests, and reads this path."""
        runs_tests = self._endings != () or self.check.tests is not None
        return runs_tests and (self._is_read(path) or self._is_read_anyway(path))

    def _is_read_anyway(self, path: str) -> bool:
        """Whether a file outside the check's `paths` is among its tests, or is a setting of its runner."""
        if self._is_listed and self._is_listed(path):
            return True
        if not self.command.runners():
            return False
        folders = [posixpath.join(step.folder, "") for step in self.command.test_steps()]
        if conventions.is_settings(path) or settings.shared_file(path, ()):
            above = posixpath.join(posixpath.dirname(path), "")
            if any(folder.startswith(above) for folder in folders):
                return True
        if {path, _without_ending(path)} & self._loaded:
            return True
        return path.startswith(tuple(folders)) and conventions.is_test_file(path) and self._paths_omit_tests

    @cached_property
    def _paths_omit_tests(self) -> bool:
        """Whether `paths` names only source, as `[src/]` does. Otherwise the tests outside it are another check's."""
        return not any(self._is_read(path) and conventions.is_test_case(path) for path in self.base.paths)

    def is_settings(self, path: str) -> bool:
        """Whether the runner loads this file whichever tests it runs."""
        if not self.is_in_scope(path):
            return False
        stem = _without_ending(path)
        is_named = bool({path, stem} & self._loaded)
        # A project may preload itself, and then the earlier tests must meet its new version.
        return conventions.is_settings(path) or (is_named and posixpath.basename(stem) not in _ENTRY_POINTS)

    def hides_earlier_code(self, file: Changed) -> bool:
        """Whether a new file takes the place of a package in src/, or takes a folder's tests out of `go test ./...`."""
        if file.old or not (self.is_in_scope(file.path) and file.path.endswith((".py", "/go.mod"))):
            return False
        if file.path.endswith("/go.mod"):
            paths = trees.files(self.base.repo, self.base.tree, posixpath.dirname(file.path))
            return self._may_run(".go") and any(path.endswith("_test.go") for path in paths)
        name = posixpath.relpath(f"/{file.path}", f"/{self.check.cwd}").partition("/")[0]
        return name in self._only_in_src

    def is_test_file(self, file: Changed) -> bool:
        if not self.is_in_scope(file.path):
            return False
        if self._is_listed:
            return self._is_listed(file.path)
        if conventions.is_test_file(file.path):
            return not (self._is_another_checks(file.path) or self._is_product(file))
        if self._may_run(file.path) and file.path.endswith(conventions.SCRIPTS):
            is_collected = file.path.endswith(".py") and self._is_named_as_test(file.path)
            return is_collected or conventions.is_test_code(file.path, self.texts[file.old or file.new])
        return self._is_named_as_test(file.path) and ">>> " in self.texts[file.old]

    def has_inline_tests(self, file: Changed) -> bool:
        """Whether the change to a source file may touch tests in it that the check runs."""
        if not (self.is_in_scope(file.path) and file.path.endswith(conventions.WITH_INLINE_TESTS)):
            return False
        old, new = self.texts[file.old], self.texts[file.new]
        if not conventions.has_inline_tests(file.path, old):
            return False
        if file.path.endswith(".rs"):  # any other line, such as a `cfg`, may switch them off
            return self._may_run(file.path)
        if file.path.endswith(".py"):
            are_run = bool(re.search(r"(?m)doctest-modules|^doctest ", self.settings_text))
        else:
            are_run = "vitest" in self.command.runners()
        if not are_run:
            return False
        before, after = map(settings.inline_tests(file.path).testing_part, (old, new))
        return not before or before != after

    def may_skip_tests(self, file: Changed) -> bool:
        """Whether the change to a source file may make tests skip, though they stay as they are."""
        if not self.is_in_scope(file.path):
            return False
        is_code = self._may_run(file.path) and file.path.endswith((*skips.ENDINGS, *conventions.WITH_INLINE_TESTS))
        if is_code and conventions.starts_to_skip(self.texts[file.old], self.texts[file.new]):
            return True
        if not ((is_code or not file.new) and self._skip_conditions):
            return False
        if is_code and not file.new and self._skip_conditions & {"importorskip", "import", "require"}:
            return True  # whatever those tests import may need the module that is gone
        text, neighbours = (
            (self.texts[file.old], self.base.names(posixpath.dirname(file.path))) if is_code else ("", [])
        )
        return skips.may_depend_on(self._skip_conditions, file.path, text, neighbours)

    @cached_property
    def _skip_conditions(self) -> set[str]:
        """The words of the conditions under which the base's tests skip."""
        found = skip_index.words_by_file(self.base, list(filter(self._may_run, skips.ENDINGS)), self._cache)
        return {word for path, words in found.items() if words and self.is_in_scope(path) for word in words}

    @cached_property
    def _only_in_src(self) -> set[str]:
        """The modules and packages that are in src/ before and after the change, and were not also beside it."""
        source = join(self.check.cwd, "src")
        return {*self.base.names(source)} & {*self.new.names(source)} - {*self.base.names(self.check.cwd), "tests"}

    @cached_property
    def settings_text(self) -> str:
        return "\n".join(text for _, text in self._settings)

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        """What the base tells its runners, on their command lines and in files, each with its folder."""
        steps = self.command.test_steps()
        found = [(step.folder, step.line) for step in steps]
        for folder in {step.folder for step in steps}:
            names = self.base.names(folder)
            paths = [join(folder, name) for name in names if name == "package.json" or conventions.is_settings(name)]
            paths += [join(folder, f"{name}/conftest.py") for name in names if name in ("tests", "test")]
            found += [(folder, settings.about_testing(path, self.base.read(path) or "")) for path in paths]
        return [(folder, text) for folder, text in found if text]

    @cached_property
    def _loaded(self) -> set[str]:
        """The paths, some without their endings, that the settings tell a runner to load."""
        found: set[str] = set()
        for folder, text in self._settings:
            for module in re.findall(r"[\w.]+", " ".join(map("".join, re.findall(_PYTEST_PLUGINS, text)))):
                found.update(join(folder, f"{start}{module.replace('.', '/')}.py") for start in ("", "src/"))
            values = " ".join([*re.findall(_LOADING_OPTION, text), *re.findall(_LOADING_KEY, text)])
            words = re.findall(r"[\w./-]+", values.replace("<rootDir>", "."))
            found.update(join(folder, word) for word in words if re.search("[./]", word))  # others name a package
        return found

    @cached_property
    def _globs(self) -> list[str]:
        """The names of files that the settings have collected as tests, less the folders."""
        listed = re.findall(_COLLECTING, self.settings_text, re.M)
        names = [posixpath.basename(word) for word in re.findall(r"[\w*./-]+\.\w+", " ".join(listed))]
        return [name for name in names if not name.endswith(".py") or re.fullmatch(r"\w+\*.*|\*\w+\.py", name)]

    def _is_named_as_test(self, path: str) -> bool:
        return any(fnmatchcase(posixpath.basename(path), glob) for glob in self._globs)

    def _may_run(self, path: str) -> bool:
        return self._endings is None or path.endswith(self._endings)

    def _is_another_checks(self, path: str) -> bool:
        return conventions.is_test_case(path) and path.endswith(_RUNNER_ENDINGS) and not self._may_run(path)

    def _is_product(self, file: Changed) -> bool:
        """Whether code is only named like a test, as `ab_test/split.py` is. Putting it back would hide its bugs."""
        if not file.path.endswith(conventions.CODE_ENDINGS):
            return False
        if folder := conventions.doubtful_folder(file.path):
            if folder not in self._holds_tests:
                paths = (path for side in (self.base, self.new) for path in trees.files(side.repo, side.tree, folder))
                self._holds_tests[folder] = any(map(conventions.is_test_case, paths))
            return not self._holds_tests[folder]
        return conventions.is_only_named_like_a_test(file.path, self.texts[file.old or file.new])


def _without_ending(path: str) -> str:
    return posixpath.splitext(path)[0] if path.endswith(conventions.CODE_ENDINGS) else path
