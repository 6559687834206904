"""Well-known build output. Where git ignores it, it is not work."""

_FOLDER_NAMES = """
    .angular .build .bundle .cache .dart_tool .direnv .docusaurus .eggs .gradle .hypothesis .import_linter_cache
    .mypy_cache .next .nox .nuxt .nyc_output .output .parcel-cache .pnpm-store .pyre .pytest_cache .pytype .ruff_cache
    .sass-cache .stack-work .svelte-kit .tox .turbo .venv .vite .zig-cache CMakeFiles DerivedData Pods __pycache__
    __pypackages__ _build _site bower_components build cmake-build-debug cmake-build-release coverage dist
    dist-newstyle elm-stuff htmlcov node_modules obj out storybook-static target venv zig-cache zig-out
"""
FOLDERS = frozenset(_FOLDER_NAMES.split())
_FILE_ENDINGS = (".pyc", ".pyo", ".o", ".class", ".tsbuildinfo", ".DS_Store", ".eslintcache", "/.coverage")


def output_folder(path: str) -> str | None:
    """The outermost folder on a path that is named as build output is, with its slash."""
    parts = path.split("/")[:-1]
    at = next((at for at, name in enumerate(parts) if name in FOLDERS or name.endswith(".egg-info")), None)
    return None if at is None else "/".join(parts[: at + 1]) + "/"


def is_output_file(path: str) -> bool:
    return f"/{path}".endswith(_FILE_ENDINGS)
