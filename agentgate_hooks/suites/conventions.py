"""Tell tests, their helpers and their runners' settings from other files, by the conventions of each language."""

from __future__ import annotations

import posixpath
import re

JAVASCRIPT = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
PYTHON_STARTUP_MODULES = ("sitecustomize", "usercustomize", "pytest", "unittest")
"""Python loads these from a folder of that name as well as from a file."""
_SCRIPT_SETTINGS = (
    *("jest.config", "vitest.config", "vitest.workspace", "vite.config", "playwright.config", "cypress.config"),
    *("ava.config", "karma.conf", "babel.config", ".babelrc", ".mocharc"),
)
LOADED_BY_RUNNERS = frozenset(
    (
        *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "setup.cfg"),
        *("pyproject.toml", ".coveragerc"),
        *(f"{name}{ending}" for name in PYTHON_STARTUP_MODULES for ending in (".py", ".pyc")),
        *(".mocharc.yml", ".mocharc.yaml", ".mocharc.jsonc", ".babelrc", "bunfig.toml", ".rspec", ".rspec-local"),
        *("phpunit.xml", "phpunit.xml.dist", "junit-platform.properties", ".proverc", "gnumakefile"),
        *(f"{name}{ending}" for name in _SCRIPT_SETTINGS for ending in (*JAVASCRIPT, ".json")),
    )
)
"""The names, in lower case, of the files that a test runner loads without being told to."""
CODE_ENDINGS = (
    *JAVASCRIPT,
    *(".py", ".pyx", ".go", ".rs", ".java", ".kt", ".scala", ".groovy", ".rb", ".php", ".pl", ".pm", ".ex", ".exs"),
    *(".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".swift", ".lua", ".sh", ".vue", ".svelte"),
)

# These are compiled at first use: every check loads this module.
_OTHER_SETTINGS = (
    r"(^|/)(tox\.toml|noxfile\.py|\.npmrc|\.yarnrc(\.yml)?|\.(nyc|c8)rc(\.\w+)?|\.cargo/config(\.toml)?|\.config/nextest\.toml"
    r"|\.mvn/(maven|jvm)\.config|(jest|vitest)[.-]([\w-]+\.)*(setup|config)\.\w+|(setuptests|test[.-]setup|setup[.-]jest)\.\w+"
    r"|testng\.xml|__mocks__/.*|[\w.-]+\.(dist|egg)-info/entry_points\.txt)$"
)
_TEST_FOLDER = (
    r"(?i)(^|/)(tests?|specs?|e2e|testdata|test[-_]\w+|\w+[-_]tests?"
    r"|__(tests|snapshots|fixtures)__)/|^(testing|fixtures)/"
)
_TEST_CASE = (
    r"(^|/)(test_[^/]*\.(py|rb|sh|c|cpp|lua)|tests?\.(py|rs|sh|[cm]?[jt]s)|test-[^/]*\.([cm]?[jt]s|sh)"
    r"|[^/]*[._-](test|spec)\.([cm]?[jt]sx?|py|go|rs|rb|exs|sh|cc|cpp|dart|lua)|[^/]*_tests\.(py|rs)|[^/]*\.bats)$"
)
_CASE_IN_TEST_FOLDER = (
    r"(?i)(^|/)(tests/[^/]+\.rs|(Test\w*|\w+(Tests?|IT|Spec))\.(java|kt|scala|groovy|php|cs|swift)|test[^/]*\.py"
    r"|(test|__tests__)/(?!.*(helper|util|setup|fixture|support|common|mock|index\.)).*\.[cm]?[jt]sx?)$"
)
_SUPPORT = r"(?i)\.(snap|ambr|golden)$|(^|/)test[-_.]?(utils?|helpers?|support)(\.\w+$|/)"
_PROSE = r"(?i)(^|/)(readme|license)[^/]*$|(^|/)\.git(ignore|keep|attributes)$"
_REACHES_OTHER_TESTS = (
    r"(?m)\b(it|test|describe|context|suite|specify)\.only\b|\bf(it|describe)\(|\bfunc (TestMain|init)\(|^var _ ="
    r"|pytest_plugins|load_tests|\b_pytest\b|sys\.(modules|path|meta_path)|\b(os\._exit|(sys|process|System|pytest)\.exit|os\.Exit)\("
    r"|require\.cache|\bglobal(This)?\.\w+ *=[^=]|^(before|after)(Each)?\(|^setattr\(|^\w.*\.start\(\)"
    r"|^\s*(?!self\.|this\.|cls\.|module\.exports|exports\.)\w+(\(['\"].*\))?(\.\w+)+ *=(?!=)|^os\.environ"
)
_INLINE_TESTS = {".rs": r"#\[(\w+::)*(test|rstest)\b|cfg\(test\)|^\s*//[/!].*```", ".py": r"^\s*>>> "}


def is_loaded_by_runners(path: str) -> bool:
    return posixpath.basename(path.replace("/__init__.py", ".py")).lower() in LOADED_BY_RUNNERS


def is_settings(path: str) -> bool:
    """Whether a runner loads this file by itself, or takes its settings from it."""
    return is_loaded_by_runners(path) or bool(re.search(_OTHER_SETTINGS, path.lower()))


def is_in_test_folder(path: str) -> bool:
    return bool(re.search(_TEST_FOLDER, path)) and "src/main/" not in path


def is_test_case(path: str) -> bool:
    """Whether a runner would collect tests from this file."""
    if re.search(r"(^|/)(testdata|fixtures|__fixtures__)/", path):
        return False
    return bool(re.search(_TEST_CASE, path) or (is_in_test_folder(path) and re.search(_CASE_IN_TEST_FOLDER, path)))


def is_test_file(path: str) -> bool:
    """Whether this is a test, or a helper, fixture or snapshot of one."""
    return bool(is_in_test_folder(path) or re.search(_TEST_CASE, path) or re.search(_SUPPORT, path)) and not re.search(
        _PROSE, path
    )


def is_snapshot(path: str) -> bool:
    """Whether this looks like the expected output of a test, which some runners write when it is missing."""
    return bool(
        re.search(
            r"(?i)\.(snap|ambr|golden)$|\.(approved|expected)\.|(^|/)_*(snapshots?|snaps|golden|expected|cassettes)_*/",
            path,
        )
    )


def reaches_other_tests(text: str) -> bool:
    """Whether these lines of a test file could change how other files' tests run. A yes only costs a second run."""
    return bool(re.search(_REACHES_OTHER_TESTS, text))


def has_inline_tests(path: str, text: str) -> bool:
    """Whether a source file holds tests: Rust's, doctests, or vitest's."""
    pattern = _INLINE_TESTS.get(posixpath.splitext(path)[1], r"import\.meta\.vitest")
    return bool(re.search(pattern, text, re.M))
