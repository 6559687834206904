"""Follow a check's command through make targets, package scripts and shell scripts, to the runners that it starts."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from agentgate_hooks.shell.commands import UNKNOWN
from agentgate_hooks.shell.executed import executed_files
from agentgate_hooks.suites import makefiles, runners
from agentgate_hooks.suites.steps import Step, join, steps

Reader = Callable[[str], str | None]
"""Returns the text of the file at a path from the project's root, or None if there is none."""

_MAKEFILES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile", ".justfile")}
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SCRIPT_RUNNERS = ("run-s", "run-p", "npm-run-all", "concurrently")
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--dir", "--cwd", "-w", "--workspace")
_TOOLING = r"(?i)test|check|spec|verify|suite|(^|/)(\.?ci|scripts?|tools|hack)[/.]"
JAVASCRIPT_LINTERS = ("eslint", "standard", "semistandard", "xo", "oxlint", "biome", "prettier")
_NO_TESTS = (
    *JAVASCRIPT_LINTERS,
    *("ruff", "black", "isort", "flake8", "pylint", "mypy", "pyright", "tsc", "coverage", "report", "check-coverage"),
    *("shellcheck", "golangci-lint", "gofmt", "cargo clippy", "cargo fmt", "go vet", "echo", "set"),
)
_TASK_FILES = {
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "rake": ("Rakefile",),
    "invoke": ("tasks.py",),
    "inv": ("tasks.py",),
    "deno": ("deno.json", "deno.jsonc"),
    "mise": ("mise.toml", ".mise.toml"),
}
"""For programs whose files are not looked into, the files that define their tasks."""
_EACH_PACKAGE = (
    r"(turbo|lerna|nx|wsrun) "
    r"|(npm|pnpm|yarn|bun)(?: (?!--(?: |$))\S+)*? (-ws?|-r|-F|--recursive|--filter|(--)?workspaces?)\b"
)
_LOOP = r"\bfor \w+ in\b|\bxargs\b"
_OWN_FOLDER = r"""\$\(dirname ["']?\$\{?(0|BASH_SOURCE\S*?)\}?["']?\)"""
_MAX_STEPS = 2000


class Definition:
    """What a command comes to, in one version of the project.

    One that runs a task in many folders is followed into those that hold one of the `changed` paths.
    """

    def __init__(self, run: str, folder: str, read: Reader, changed: Sequence[str] = ()) -> None:
        self._read, self._changed = read, changed
        self.parts: dict[str, list[str]] = {}
        """For each file that defines the command, the text in it that does."""
        self.package_scripts: dict[str, set[str]] = {}
        """For each package.json, the names of the scripts that would run if they were there."""
        self.steps: list[Step] = []
        """Those that lead no further."""
        self._followed: set[tuple[str, ...]] = set()
        self._follow(run, folder, certain=True)

    def runners(self) -> dict[str, bool]:
        """Return the known runners by name, each with whether it is certain to run and print."""
        found: dict[str, bool] = {}
        for step in self.steps:
            if runner := runners.started_by(step):
                found[runner.name] = found.get(runner.name, False) or step.certain
        return found

    def test_endings(self) -> tuple[str, ...] | None:
        """Return how the files end that its runners take for tests; None if it may run tests of any kind."""
        endings: tuple[str, ...] = ()
        for step in self.test_steps():
            if not (runner := runners.started_by(step)):
                return None
            endings += runner.endings
        return endings if self.steps else None

    def test_steps(self) -> list[Step]:
        """Return the steps that may run tests."""
        return [step for step in self.steps if not {step.program, " ".join(step.line.split()[:2])} & {*_NO_TESTS}]

    def ends_with_its_tests(self) -> bool:
        """Whether every test has run once the one known runner has reported."""
        are_runners = [bool(runners.started_by(step)) for step in self.test_steps()]
        return sum(are_runners) == 1 and are_runners[-1]

    def _follow(self, text: str, folder: str, *, certain: bool) -> None:
        found = list(steps(text, folder, certain=certain))
        for step in found:
            key = (step.folder, *step.words)
            if key in self._followed or len(self._followed) > _MAX_STEPS:
                continue
            self._followed.add(key)
            in_many_folders = self._follow_into_changed(step, in_loop=bool(re.search(_LOOP, text)))
            if runners.started_by(step) or not self._look_inside(step, alone=len(found) == 1) or in_many_folders:
                self.steps.append(step)

    def _follow_into_changed(self, step: Step, *, in_loop: bool) -> bool:
        """If a step runs a task in many folders, as `npm test --workspaces` does, follow it and return True."""
        is_repeated = in_loop or UNKNOWN in step.line
        if step.program in _MAKEFILES and is_repeated:
            follow = self._make
        elif re.match(_EACH_PACKAGE, step.line) or (step.program in _PACKAGE_MANAGERS and is_repeated):
            follow = self._any_scripts
        else:
            return False
        tasks = [word for word in _operands(step)[1] if UNKNOWN not in word]
        above = {path[: slash.start()] for path in self._changed for slash in re.finditer("/", path)}
        for folder in sorted(above):
            follow(Step([step.program, *tasks], folder, certain=False))
        return True

    def _any_scripts(self, step: Step) -> bool:
        return self._package_scripts(step, step.folder, step.arguments)

    def _look_inside(self, step: Step, *, alone: bool) -> bool:
        """Follow a command that the project's files define. Return False for any other."""
        if step.program in _MAKEFILES:
            return self._make(step)
        if step.program in _PACKAGE_MANAGERS:
            folder, words = _operands(step)
            names = words[1:2] if words[:1] in (["run"], ["run-script"]) else words[:1]
            if self._package_scripts(step, folder, ["test" if name == "t" else name for name in names]):
                return True
            if is_program := bool(words) and step.program != "npm":  # as in `yarn jest`
                self._follow(" ".join(step.arguments[step.arguments.index(words[0]) :]), folder, certain=False)
            return is_program
        if step.program in _SCRIPT_RUNNERS:
            return self._package_scripts(step, step.folder, [word.removeprefix("npm:") for word in step.arguments])
        if step.program == "tox":
            return self._tox(step)
        for path in (join(step.folder, name) for name in _TASK_FILES.get(step.program, ())):
            if (text := self._read(path)) is not None:
                self.parts[path] = [text]
        return self._script(step, alone=alone)

    def _make(self, step: Step) -> bool:
        folder, words = _operands(step)
        named = [after for option, after in zip(step.words, step.words[1:], strict=False) if option == "-f"]
        targets = [word for word in words if "=" not in word and word not in named and not word.isdecimal()]
        paths = (join(folder, name) for name in named or _MAKEFILES[step.program])
        pending = [path for path in paths if self._read(path) is not None][:1]
        texts = []
        for path in pending:
            texts.append(text := self._read(path) or "")
            self.parts.setdefault(path, []).append(makefiles.part(text, targets).text)
            included = " ".join(re.findall(r"(?m)^[-s]?include\s+(.*)", text)).split()
            pending += [new for name in included if self._read(new := join(folder, name)) and new not in pending]
        if not pending:
            return False
        whole = makefiles.part("\n".join(texts), targets)
        if pending[1:]:  # a rule in one file may use the variables of another
            for path in pending:
                self.parts[path].append(whole.text)
        is_plain = not re.search(r"(?m)^ifn?(eq|def)", whole.text)
        for line in whole.recipe:
            self._follow(line, folder, certain=step.certain and is_plain)
        return bool(whole.recipe)

    def _package_scripts(self, step: Step, folder: str, patterns: Iterable[str]) -> bool:
        path = join(folder, "package.json")
        scripts = json_object(json_object(self._read(path)).get("scripts"))
        names = [name for pattern in patterns for name in scripts if fnmatchcase(name, pattern)]
        for name in (prefix + name for name in names for prefix in ("pre", "", "post")):
            self.package_scripts.setdefault(path, set()).add(name)
            if text := str(scripts.get(name, "")):
                passed_on = step.words[step.words.index("--") + 1 :] if "--" in step.words else []
                self.parts.setdefault(path, []).append(f"{name}: {text}")
                self._follow(" ".join([text, *passed_on]), folder, certain=step.certain and name in names)
        return bool(names)

    def _tox(self, step: Step) -> bool:
        text = self._read(join(step.folder, "tox.ini")) or ""
        section = re.search(r"(?ms)^\[testenv\]$.*?(?=^\[|\Z)", text)
        if not (found := section and re.search(r"(?m)^commands *=(.*(?:\n[ \t].*)*)", section[0])):
            return False
        is_usual = all(re.fullmatch(r"-q|-e|py[\d.]*", word) for word in step.arguments)
        lines = re.sub(r"\{env_?python\}", "python", found[1])
        self._follow(re.sub(r"\{.*?\}", "", lines), step.folder, certain=step.certain and is_usual)
        self.steps.append(step)  # its other environments may run anything
        return True

    def _script(self, step: Step, *, alone: bool) -> bool:
        """A script that looks like the product is not followed: the earlier tests must meet its new version."""
        words = ["python", "-m", *step.words] if step.is_module else step.words
        paths = [join(step.folder, word) for word in executed_files(shlex.join(words))]
        followed = False
        for path in sorted(paths):
            if (text := self._read(path)) is None:
                continue
            is_shell = bool(re.match(r"#!.*sh\b", text)) or path.endswith((".sh", ".bash"))
            starts_runner = is_shell and any(map(runners.started_by, steps(text, "")))
            is_sourced = step.program in (".", "source")
            if re.search(_TOOLING, path) or starts_runner or is_sourced or (alone and is_shell and step.certain):
                self.parts[path] = [text]
                if is_shell:
                    own_folder = posixpath.relpath(f"/{posixpath.dirname(path)}", f"/{step.folder}")
                    self._follow(re.sub(_OWN_FOLDER, own_folder, text), step.folder, certain=step.certain)
                    followed = True
        return followed


def _operands(step: Step) -> tuple[str, list[str]]:
    """Return the folder that the command's options name, and its words before any `--` that are not options."""
    folder, operands, words = step.folder, [], iter(step.arguments)
    for word in words:
        option, equals, value = word.partition("=")
        if word == "--":
            break
        if option in _FOLDER_OPTIONS:
            folder = join(folder, value if equals else next(words, ""))
        elif not word.startswith("-"):
            operands.append(word)
    return folder, operands


def json_object(value: object) -> dict[str, object]:
    """Return a JSON object, given as one or as its text. Anything else is an empty one."""
    try:
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
