"""Give each file one spelling, where the file system takes several.

That of macOS ignores letter case and how accents are composed, and `os.path.realpath` corrects neither. Every hook call
loads this module: keep it light.
"""

from __future__ import annotations

import os


def real(path: str) -> str:
    """Return the path with its links resolved, and each name as its folder lists it."""
    spelled = "/"
    for name in filter(None, os.path.realpath(path).split("/")):
        spelled = os.path.join(spelled, listed_name(spelled, name))
    return spelled


def of_entry(path: str) -> str:
    """Like `real`, but if the path ends in a link, return the link itself."""
    folder, name = os.path.split(path)
    folder = real(folder)
    return os.path.join(folder, listed_name(folder, name))


def listed_name(folder: str, name: str) -> str:
    """Return the name under which a folder lists the file that `name` opens. Accents are composed, as git has them."""
    other = next((other for other in (name.swapcase(), *_other_forms(name)) if other != name), None)
    if not (other and _is_same_entry(os.path.join(folder, name), os.path.join(folder, other))):
        return name
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    listed = name if name in names else next((each for each in names if _folded(each) == _folded(name)), name)
    return composed_in(folder, listed)


def composed_in(folder: str, path: str) -> str:
    """Return a path with its accents composed, if that opens the same file. git on macOS reads its arguments so."""
    composed = _composed(path)
    is_same = composed != path and _is_same_entry(os.path.join(folder, path), os.path.join(folder, composed))
    return composed if is_same else path


def _is_same_entry(first: str, second: str) -> bool:
    try:
        return os.path.samestat(os.lstat(second), os.lstat(first))
    except (OSError, ValueError):
        return False


def _other_forms(name: str) -> list[str]:
    if name.isascii():
        return []
    import unicodedata

    return [unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]


def _composed(name: str) -> str:
    return next(iter(_other_forms(name)), name)


def _folded(name: str) -> str:
    return _composed(name).casefold()
