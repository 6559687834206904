"""Guess whether a change to one test file can alter how the tests of other files run. A yes only costs a second run."""

from __future__ import annotations

import posixpath
import re
import sys
from collections.abc import Iterable

from agentgate_hooks.suites import imports

# These are compiled at first use.
_STEERS_THE_RUNNER = (
    r"\b(it|test|describe|context|suite|specify)\.only\b|\bf(it|describe)\(|\bfunc (TestMain|init)\(|^var _ ="
    r"|pytest_plugins|load_tests|\b_pytest\b|\brequest\.(session|config)\b|\batexit\b|^(before|after)(Each)?\("
    r"""|\b(os\._exit|(sys|process|System|pytest)\.exit|os\.Exit)\(|scope *= *["'](session|package)"""
)
_LASTING_PATCH = (
    r"sys\.(modules|path|meta_path)|require\.cache|\bglobal(This)?\.\w+ *=[^=]|(?<![\w.])(setattr|delattr|exec)\("
    r"|\.(start|__enter__|__setattr__)\(|\bMonkeyPatch\(|__(dict|globals)__(\[|\.)|\bbuiltins\.\w+ *=|^os\.environ"
    r"|\b(Object|Reflect)\.(assign|definePropert\w+|set)\(|\bsinon\.(stub|replace|useFake\w+)\(|\bmock\.method\("
    r"|^[ \t]*(?!self\.|this\.|cls\.|module\.exports|exports\.)\w+(\(['\"].*\))?(\.\w+)+ *=(?!=)"
)
_MUTATION = r"(?:\.\w+|\[[^\]\n]*\])*(?:\[[^\]\n]*\] *[-+|]?=(?!=)|\.(?:update|clear|append|extend|pop|remove|push)\()"
_CALL_AT_IMPORT = r"(?m)^(?!(?:if|for|while|with|assert|print|pytest\.importorskip|unittest\.main)\b)[\w.]+\("


def patches(path: str, old: str, new: str) -> bool:
    """Whether the lines that a test file gains could change something that outlasts its own tests."""
    old_lines = set(old.splitlines())
    added = "\n".join(line for line in new.splitlines() if line not in old_lines)
    if posixpath.basename(path) == "__init__.py":
        return bool(added.strip())
    if path.endswith(".py") and re.search(_CALL_AT_IMPORT, added):
        return True
    changed = set(re.findall(rf"(?<![\w.])(\w+){_MUTATION}", added))
    if changed & imports.imported_words(new.splitlines()):
        return True
    return bool(re.search(f"{_STEERS_THE_RUNNER}|{_LASTING_PATCH}", added, re.M))


def shadows(path: str, earlier_paths: Iterable[str]) -> bool:
    """Whether a new helper could take another module's place, as pytest puts a test's folder first on the path."""
    if not path.endswith(".py"):
        return False
    earlier = [_module_parts(other) for other in earlier_paths if other.endswith(".py")]
    parts = _module_parts(path)
    known = max((len(posixpath.commonprefix([parts, other])) for other in earlier), default=0)
    taken = {name for other in earlier for name in other}
    # With nothing new in its name, it is a package beside a module of the same name.
    return known == len(parts) or parts[known] in taken or parts[known] in sys.stdlib_module_names


def _module_parts(path: str) -> list[str]:
    return path.removesuffix(".py").removesuffix("/__init__").split("/")
