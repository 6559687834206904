"""Well-known build output: test reports, caches, compiled code and installed dependencies."""

import os

_FOLDER_NAMES = """
    .angular .build .bundle .cache .dart_tool .direnv .docusaurus .eggs .gradle .hypothesis .import_linter_cache
    .mypy_cache .next .nox .nuxt .nyc_output .output .parcel-cache .pnpm-store .pyre .pytest_cache .pytype .ruff_cache
    .sass-cache .stack-work .svelte-kit .tap .tox .turbo .venv .vite .zig-cache CMakeFiles DerivedData Pods __pycache__
    __pypackages__ _build _site bower_components build cmake-build-debug cmake-build-release coverage dist
    dist-newstyle elm-stuff htmlcov node_modules obj out storybook-static target venv zig-cache zig-out
"""
FOLDERS = frozenset(_FOLDER_NAMES.split())
"""Where git ignores one of these, it is not work. Some are also good names for a folder of source code."""
MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts"),
    *("Makefile", "CMakeLists.txt", "meson.build", "go.mod", "mix.exs", "Gemfile", "composer.json"),
)
_BUILT_BESIDE = {"target": ("Cargo.toml", "pom.xml"), "build": ("build.gradle", "build.gradle.kts")}
_RENEWED = (
    r"(^|/)(\.(pytest_cache|mypy_cache|ruff_cache|nyc_output|import_linter_cache)"
    r"|htmlcov|(surefire|failsafe)-reports|coverage/(lcov-report|tmp))/"
    r"|(^|/)(__pycache__/[^/]+\.pyc(\.\d+)?|\.coverage(\.[\w.-]+)?|\.eslintcache|\.DS_Store|lcov\.info|coverage\.out"
    r"|(coverage|clover|cobertura|nosetests|junit)\.xml|[^/]+\.tsbuildinfo"
    r"|coverage(-final|-summary)?\.json|coverage/(?:[^/]+/)*[^/]+\.html)$"
)
"""Reports and caches that a test run writes afresh, and that no test compares anything with."""
_CERTAIN = (
    rf"{_RENEWED}|(^|/)(\.(hypothesis|tox|nox|tap|gradle|turbo)|node_modules|[^/]+\.egg-info)/"
    r"|(^|/)((report|results|[\w.-]*(junit|test[-_]?(results?|reports?))[\w.-]*|TEST-[^/]+)\.xml"
    r"|coverage/((base|prettify)\.css|(block-navigation|prettify|sorter)\.js|[^/]+\.png)"
    r"|[^/]+\.(o|class|gcda|gcno|profraw|log))$"
)
_TEST_DATA = r"(^|/)(\w*fixtures\w*|testdata|data|resources|__snapshots__|golden|expected)/"
_COULD_BE_SOURCE = frozenset(
    ("build", "coverage", "dist", "obj", "out", "target", "_build", "_site", ".build", ".output")
)
_MARKS_OF_OUTPUT = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta")
_IGNORED_FOLDERS = FOLDERS | {"vendor", "deps", ".terraform", ".yarn", "logs"}
_IGNORED_ENDINGS = (".log", ".so", ".a", ".dylib", ".dll", ".exe", ".ko", ".o.cmd", ".swp", ".pid", ".egg-info/")
_FILE_ENDINGS = (".pyc", ".pyo", ".o", ".class", ".tsbuildinfo", ".DS_Store", ".eslintcache", "/.coverage")


def output_folder(path: str) -> str | None:
    """The outermost folder on a path that is named as build output is, with its slash."""
    parts = path.split("/")[:-1]
    at = next((at for at, name in enumerate(parts) if name in FOLDERS or name.endswith(".egg-info")), None)
    return None if at is None else "/".join(parts[: at + 1]) + "/"


def is_output_file(path: str) -> bool:
    return f"/{path}".endswith(_FILE_ENDINGS)


def is_output(root: str, path: str) -> bool:
    """Whether an untracked file is output for certain, even though git does not ignore it."""
    if _matches(_CERTAIN, path):
        return True
    parts = path.split("/")
    for at, name in enumerate(parts[:-1]):
        if any(os.path.isfile(os.path.join(root, *parts[:at], file)) for file in _BUILT_BESIDE.get(name, ())):
            return True
    return False


def is_renewed_by_tests(path: str) -> bool:
    """Whether a file is a report or a cache that a test run may rewrite, even where it was committed."""
    return _matches(_RENEWED, path)


def _matches(pattern: str, path: str) -> bool:
    import re  # checkpoints load this module, and cannot afford it

    return bool(re.search(pattern, path)) and ("__pycache__/" in path or not re.search(_TEST_DATA, path))


def disposable(root: str, path: str, *, ignored: bool) -> str | None:
    """Return an untracked path, or the folder on its way, if it is not worth a checkpoint. A folder ends in a slash."""
    *folders, name = path.split("/")
    for at, folder in enumerate(folders):
        if folder in FOLDERS and folder not in _COULD_BE_SOURCE:
            return "/".join(folders[: at + 1]) + "/"
        # `build/.env` may be all that is ignored in a folder of source code.
        if ignored and folder in _IGNORED_FOLDERS and not name.startswith(".env"):
            return path
    if is_output_file(path) or (ignored and path.endswith(_IGNORED_ENDINGS)):
        return path
    if not name and any(os.path.exists(os.path.join(root, path, mark)) for mark in _MARKS_OF_OUTPUT):
        return path
    return None
