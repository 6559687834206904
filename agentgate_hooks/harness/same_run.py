"""Tell whether a shell line makes the same run as a check's command, however it is spelled. Keep it light."""

from __future__ import annotations

import os

from agentgate_hooks import state
from agentgate_hooks.policy import virtual_env

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from agentgate_hooks.git.repo import Repo
    from agentgate_hooks.policy import Check

SAME, SAME_IF_IT_PASSES = "same", "same-if-it-passes"
"""The second runs the same tests with the same program, but may fail where the check would not, or stop sooner."""
_MAX_STEPS = 3
_MANAGERS = (["uv", "run"], ["poetry", "run"], ["pdm", "run"])
_SYNONYMS = {
    "python -m pytest": "pytest",
    "python -m unittest discover": "python -m unittest",
    "npm t": "npm test",
    **{f"{manager} run test": f"{manager} test" for manager in ("npm", "pnpm", "yarn")},
}
_HARMLESS_OPTIONS = {
    "pytest": "-q -v -vv -x -xq -xv -ra --quiet --verbose --no-header --color=no --tb=short --tb=line --tb=long",
    "python -m unittest": "-q -v --quiet --verbose",
    "npm test": "--silent",
    "go test": "-v",
    "cargo test": "-q --quiet",
}
"""They change nothing about a pass but what is printed."""


class _Run:
    """A line, taken apart as far as is certain. What holds other shell syntax stays one word."""

    def __init__(self, line: str, folder: str, variables: Mapping[str, str] = {}) -> None:
        self.folder, self.variables = folder, dict(variables)
        self.bin = ""
        """The folder that it puts at the front of the PATH."""
        text = self._prepared(line.strip().removesuffix(" 2>&1").strip())
        is_simple = bool(text) and not any(char in text for char in ";&|\n<>()$`\\")
        words = text.split() if is_simple else [text]
        while words[1:] and (pair := words[0].partition("="))[0].isidentifier() and _literal(pair[2]):
            self.variables[pair[0]] = _literal(pair[2])
            del words[0]
        self.manager = words[:2] if words[2:] and words[:2] in _MANAGERS else []
        self.program, *arguments = words[len(self.manager) :]
        name = os.path.basename(self.program) if _literal(self.program) else self.program
        command = " ".join(["python" if name.rstrip("0123456789.") == "python" else name, *arguments])
        self.words = _essential_words(command) if is_simple else [text]
        self.stops_early = any(word.startswith("-x") for word in arguments)
        self.imports_from_folder = command.startswith("python -m ")
        if (self.imports_from_folder or name == "pytest") and self.variables.get("PYTHONPATH") == ".":
            self.imports_from_folder = True
            self.variables["PYTHONPATH"] = ""

    def _prepared(self, text: str) -> str:
        """Follow each `cd` and activation of a virtual environment at the start, and return the rest."""
        parts = text.split("&&", _MAX_STEPS)
        while parts[1:]:
            name, _, operand = parts[0].strip().partition(" ")
            path = _literal(operand)
            if path and name == "cd":
                self.folder = os.path.join(self.folder, path)
            elif name in ("source", ".") and path.endswith("/bin/activate") and not self.bin:
                self.bin = os.path.realpath(os.path.join(self.folder, os.path.dirname(path)))
            else:
                break
            del parts[0]
        text = "&&".join(parts).strip()
        named = virtual_env.split(text)
        if not named or self.bin or any(char in named[1] for char in ";&|\n"):  # the PATH would hold only up to there
            return text
        self.bin = os.path.realpath(os.path.join(self.folder, named[0], "bin"))
        return named[1]

    def search_path(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.bin, *os.get_exec_path()])))

    def executable(self) -> tuple[str, str] | None:
        """Return the folder and the real file of the program, or for pytest those of its Python."""
        folders = [""] if "/" in self.program else self.search_path()
        files = (os.path.join(self.folder, folder, self.program) for folder in folders)
        file = next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)
        if file and file.endswith("/pytest"):
            interpreter = os.fsdecode(state.read_start(file, 4096).partition(b"\n")[0]).removeprefix("#!")
            folder, name = os.path.split(interpreter)
            is_beside = "\0" not in folder and os.path.realpath(folder) == os.path.realpath(os.path.dirname(file))
            if is_beside and name.startswith("python"):
                file = interpreter
        # Virtual environments share one real Python, which finds its packages by the folder that it was started from.
        return (os.path.realpath(os.path.dirname(file)), os.path.realpath(file)) if file else None


def _literal(word: str) -> str:
    """Return what the shell makes of a word, or an empty string if that is not certain."""
    if word[:1] in ("'", '"') and word[1:].endswith(word[0]):
        return "" if any(char in word[1:-1] for char in "'\"$`\\!\0") else word[1:-1]
    return word if all(char.isalnum() or char in "/._-:+@," for char in word) else ""


def _essential_words(command: str) -> list[str]:
    """Return a command's words in their usual spelling, less the harmless options."""
    for spelling, usual in _SYNONYMS.items():
        if f"{command} ".startswith(f"{spelling} "):
            command = usual + command.removeprefix(spelling)
    words = command.split()
    for start, options in _HARMLESS_OPTIONS.items():
        if f"{command} ".startswith(f"{start} ") and "--" not in words:
            return [word for word in words if word not in options.split()]
    return words


def compare(
    root: str, check: Check, line: str, folder: str, open_repo: Callable[[], Repo], *, knows_path: bool
) -> str | None:
    """Return SAME, SAME_IF_IT_PASSES or None. `knows_path` says that the shell's PATH is still this process's."""
    typed, wanted = _Run(line, folder), _Run(check.run or "", os.path.join(root, check.cwd), check.env)
    names_folder = wanted.words == ["pytest"] == typed.words[:-1]
    if typed.manager != wanted.manager or not (typed.words == wanted.words or names_folder):
        return None
    if os.path.realpath(typed.folder) != os.path.realpath(wanted.folder):
        return None
    inherited = {"PYTHONPATH": "", **os.environ}
    if {**inherited, **typed.variables} != {**inherited, **wanted.variables}:
        return None
    if not _is_same_program(typed, wanted, knows_path):
        return None
    is_same_import = typed.imports_from_folder == wanted.imports_from_folder
    if names_folder or not is_same_import:
        from agentgate_hooks.checks.pytest_layout import Layout

        layout = Layout(open_repo(), os.path.realpath(wanted.folder), wanted.search_path())
        if names_folder and not layout.has_all_tests_in(_literal(typed.words[-1])):
            return None
        if not is_same_import and layout.needs_folder_on_path():
            return None
    is_same_path = typed.search_path() == wanted.search_path()
    return SAME if is_same_path and typed.stops_early == wanted.stops_early else SAME_IF_IT_PASSES


def _is_same_program(typed: _Run, wanted: _Run, knows_path: bool) -> bool:
    if (typed.program, typed.bin) == (wanted.program, wanted.bin):
        return True
    if wanted.manager:
        return typed.bin == wanted.bin and {typed.program, wanted.program} <= {"python", "python3", "pytest"}
    if not (knows_path or typed.bin or "/" in typed.program):
        return False
    found = wanted.executable()
    if not found or typed.bin not in ("", wanted.bin, found[0]):
        return False
    # A program from elsewhere, such as make, would go on to start other programs on another PATH.
    is_self_contained = typed.search_path() == wanted.search_path() or wanted.words[0] in ("python", "pytest")
    return found == typed.executable() and is_self_contained
