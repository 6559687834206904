"""Import this package's modules with less work than Python does, which is most of what a hook call costs.

Python lists each folder, tries several suffixes and looks at each source twice. This asks for the one file that a name
can mean, and loads the same bytecode on the same condition. Anything unusual is left to Python.
"""

import marshal
import os
import sys
from io import FileIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec, SourceFileLoader
    from importlib.util import MAGIC_NUMBER
    from types import CodeType
else:  # the public modules take these from here, and cost as much to import as ten of ours
    from _frozen_importlib import ModuleSpec
    from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader


class _Loader(SourceFileLoader):
    def __init__(self, name: str, folder: str, stem: str) -> None:
        super().__init__(name, f"{folder}/{stem}.py")
        self.bytecode_path = f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc"
        source = os.stat(self.path)
        words = (0, int(source.st_mtime), source.st_size)
        self._header = MAGIC_NUMBER + b"".join([(word % 2**32).to_bytes(4, "little") for word in words])
        """How bytecode that was compiled from this very source begins: see PEP 552."""

    def get_code(self, fullname: str) -> "CodeType | None":
        try:
            with FileIO(self.bytecode_path) as file:
                data = file.readall()
        except OSError:
            data = b""
        if not data.startswith(self._header):
            return super().get_code(fullname)
        code: CodeType = marshal.loads(data[len(self._header) :])
        return code


class _Finder:
    def find_spec(self, name: str, path: "Sequence[str] | None", target: object = None) -> "ModuleSpec | None":
        if not (path and name.startswith("agentgate_hooks.")):
            return None
        stem = name.rpartition(".")[2]
        is_package = os.access(f"{path[0]}/{stem}/__init__.py", os.F_OK)
        folder = f"{path[0]}/{stem}" if is_package else path[0]
        try:
            loader = _Loader(name, folder, "__init__" if is_package else stem)
        except OSError:
            return None
        spec = ModuleSpec(name, loader, origin=loader.path)
        spec.has_location, spec.cached = True, loader.bytecode_path
        spec.submodule_search_locations = [folder] if is_package else None
        return spec


def install() -> None:
    sys.meta_path.insert(0, _Finder())
