"""The environment that a checker inherits."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Mapping

from agentgate_hooks import state
from agentgate_hooks.git.process import outside_environment

REVIEWER_VARIABLE = "AGENTGATE_REVIEWER"
"""Set for an agent client that agentgate starts, and so for its shell and its hooks."""
# Where pre-commit and prek note what they put into a hook's environment.
_NOTES = {".install_state_v1": "additional_dependencies", ".prek-hook.json": "dependencies"}
_CHANGE_WHAT_RUNS = (
    r"PYTEST_(ADDOPTS|PLUGINS|DISABLE_PLUGIN_AUTOLOAD)|PYTHON(OPTIMIZE|WARNINGS|INSPECT)|TOX(ENV|_SKIP_ENV|_OVERRIDE)"
    r"|NODE_TEST_CONTEXT|MOCHA_OPTIONS|(?i:npm_config_(script.shell|ignore.scripts|if.present|node.options|dry.run))"
    r"|CARGO_TARGET_\w+_RUNNER|MAVEN_ARGS|(GNU)?MAKEFLAGS|MAKEFILES|SPEC_OPTS|BASH_ENV|BASH_FUNC_.*"
    r"|UPDATE_(SNAPSHOTS?|EXPECT|GOLDEN)|(SNAPSHOTS?|INSTA)_UPDATE"
)
_HARMLESS_OPTIONS = {
    "NODE_OPTIONS": r"--(max[-_]|openssl|use-|dns-|no-(warnings|deprecation)$|experimental-vm-modules)",
    "GOFLAGS": r"-(mod|modcacherw|buildvcs|trimpath|p)\b",
    **dict.fromkeys(
        ("MAVEN_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"), r"(?i)(?!-D.*(test|skip|groups|surefire))"
    ),
}
"""For a variable that holds options, a regular expression for those that decide nothing about the tests."""
_IMPORT_PATHS = ("PYTHONPATH", "NODE_PATH")
_REQUIRED_CACHES = {"GOCACHE": "go-build", "UV_CACHE_DIR": "uv"}
"""For each tool that fails if it cannot write its cache: the variable that moves it, and its name in ~/.cache."""


def inherited() -> dict[str, str]:
    """Return this process's environment, without pre-commit's private Python, which lacks the project's packages."""
    variables = outside_environment()  # in a git hook, the others would point a test's own git at the commit being made
    if variables.get("PRE_COMMIT") and _holds_only_agentgate():
        private = os.path.realpath(os.path.join(sys.prefix, "bin"))
        variables["PATH"] = os.pathsep.join(path for path in os.get_exec_path() if os.path.realpath(path) != private)
        variables.pop("VIRTUAL_ENV", None)
    return variables


def _holds_only_agentgate() -> bool:
    """Return whether the hook's environment has only agentgate. Any `additional_dependencies` are for the checker."""
    notes = ((state.read(os.path.join(sys.prefix, name)), key) for name, key in _NOTES.items())
    return any(note and not json.loads(note).get(key) for note, key in notes)


def for_tests(variables: Mapping[str, str], root: str) -> dict[str, str]:
    """Return the variables less those that would change which tests run, or on what. The commit does not hold them."""
    kept = {name: value for name, value in variables.items() if not re.fullmatch(_CHANGE_WHAT_RUNS, name)}
    for name in kept.keys() & _HARMLESS_OPTIONS.keys():
        kept[name] = " ".join(option for option in kept[name].split() if re.match(_HARMLESS_OPTIONS[name], option))
    for name in kept.keys() & {*_IMPORT_PATHS}:
        kept[name] = os.pathsep.join(path for path in kept[name].split(os.pathsep) if _is_own_or_installed(path, root))
    return kept


def writable_caches(variables: Mapping[str, str], project: state.State) -> dict[str, str]:
    """Return the variables that move to the outbox those caches that an agent's sandbox keeps us from writing."""
    if not project.is_sandboxed():
        return {}
    usual = variables.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return {
        variable: project.writable().shared("caches", name)
        for variable, name in _REQUIRED_CACHES.items()
        if state.is_sandboxed(variables.get(variable) or os.path.join(usual, name))
    }


def _is_own_or_installed(path: str, root: str) -> bool:
    real = os.path.realpath(os.path.join(root, path))
    return f"{real}/".startswith(f"{root}/") or bool(re.search(r"/((site|dist)-packages|node_modules)(/|$)", real))
