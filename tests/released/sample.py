"""Unpack a sample that `make.py` saved, as if the release had written it here a moment ago."""

import hashlib
import os
import re
import sqlite3
import sys
import sysconfig
import time
from contextlib import closing
from pathlib import Path

import yaml

from tests.project import CHECKOUT, Project

FOLDER = Path(__file__).parent
VERSIONS = sorted(path.parent.name for path in FOLDER.glob("*/files.yaml"))
MADE_IN = Path("/tmp/agentgate-sample")
# These stand for the installation that the hooks start. An upgrade puts the new version in the same place.
PYTHON, PACKAGE, LIBRARIES = "/installed/python", "/installed/package", "/installed/libraries"
# Hashes cover these files, so they keep the paths and times with which they were made.
SEALED = ("shop/.git/agentgate/record/", "shop/.git/agentgate/items")


def unpack(version, top):
    """Write the project to `top`/shop and the user's state under `top`/home, and return the project."""
    shop = Project(top / "shop")
    history = (FOLDER / version / "history.fast-export").read_text()
    shop.sh("git init -q -b main --template= .; git fast-import --quiet; git reset -q --hard", stdin=history)
    replacements = _replacements(shop.path.parent)
    files = yaml.load((FOLDER / version / "files.yaml").read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    for name, file in files.items():
        content = file["content"]
        if isinstance(content, str) and not name.startswith(SEALED):
            for old, new in replacements.items():
                name, content = name.replace(old, new), content.replace(old, new)
            content = _dated_now(name, content)
        _write(top / name, content, int(file["mode"], 8))
    return shop


def _replacements(top):
    pairs = {PYTHON: sys.executable, PACKAGE: str(CHECKOUT), LIBRARIES: sysconfig.get_path("purelib")}
    pairs[str(MADE_IN)] = str(top)
    pairs[os.fsencode(MADE_IN).hex().upper()] = os.fsencode(top).hex()  # in a blob, in SQL
    for path in ("shop", "shop/.git", "shop/.git/hooks", "home/.local/state/agentgate/launch"):
        pairs[_file_name(MADE_IN / path)] = _file_name(top / path)
    return pairs


def _file_name(path):
    """Return the name of the file in which a release keeps what it knows of a path."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def _dated_now(name, text):
    """Return the text with the times that expire moved to the present."""
    if name.endswith("/snapshot.json"):
        return re.sub(r'"time": "[^"]*"', time.strftime('"time": "%Y-%m-%dT%H:%M:%SZ"', time.gmtime()), text)
    if name.endswith("/inbox-1.sqlite"):
        now = time.time()
        moved = f"asked = {now}, deadline = deadline - asked + {now}, answered = answered - asked + {now}"
        return f"{text}UPDATE requests SET {moved};"
    return text


def _write(path, content, mode):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            database.executescript(content)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)
