"""Tell tests, their helpers and their runners' settings from other files, by the conventions of each language."""

from __future__ import annotations

import posixpath
import re
from collections import Counter

JAVASCRIPT = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
SCRIPTS = (*JAVASCRIPT, ".py")
WITH_INLINE_TESTS = (*SCRIPTS, ".rs")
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
    r"|mocha\.opts|\.taprc|jasmine\.(json|m?js)|(nose2|unittest)\.cfg|\.env\.test|pnpm-workspace\.yaml|(turbo|nx|lerna)\.json"
    r"|testng\.xml|__mocks__/.*|[\w.-]+\.(dist|egg)-info/entry_points\.txt)$"
)
_TEST_FOLDER = (
    r"(?i)(^|/)(tests?|specs?|e2e|testdata|test[-_]\w+|\w+[-_.]tests?|(android|common|integration|unit)Tests?"
    r"|__(tests|snapshots|fixtures)__)/|^(testing|fixtures)/"
)
_SURE_TEST_FOLDER = (
    r"(?i)(^|/)(tests?|testdata|__\w+__|tests?[-_](util|help|support|data|fixture|common|lib|mock|setup|file)\w*)/"
    r"|^(testing|fixtures)/"
)
_EXPECTED_DATA = r"(?i)(^|/)(fixtures/|expected[\w-]*\.\w+$)"
_TEST_CASE = (
    r"(^|/)(test_[^/]*\.(py|rb|sh|c|cpp|lua)|tests?\.(py|rs|sh|[cm]?[jt]s)|test-[^/]*\.([cm]?[jt]s|sh)"
    r"|[^/]*[._-](test|spec)\.([cm]?[jt]sx?|py|go|rs|rb|exs|sh|cc|cpp|dart|lua)|[^/]*_tests\.(py|rs)|[^/]*\.bats)$"
)
_CASE_IN_TEST_FOLDER = (
    r"(?i)(^|/)(tests/[^/]+\.rs|(Test\w*|\w+(Tests?|IT|Spec))\.(java|kt|scala|groovy|php|cs|swift)|test[^/]*\.py"
    r"|(test|__tests__)/(?!.*(helper|util|setup|fixture|support|common|mock|index\.)).*\.[cm]?[jt]sx?)$"
)
_SUPPORT = (
    r"(?i)\.(snap|ambr|golden|feature|(cy|e2e|test-d)\.[jt]sx?)$|(^|/)test[-_.]?(utils?|helpers?|support)(\.\w+$|/)"
    r"|(^|/)(cypress|step_definitions|features/(steps|support))/"
)
_PROSE = r"(?i)(^|/)(readme|license)[^/]*$|(^|/)\.git(ignore|keep|attributes)$"
_SKIP = (
    r"\bSkipTest\b|\bpytest\.(?:skip|xfail|importorskip|exit)\b|\bfrom _?pytest\b.*(?:[sS]kip|xfail)|\bTEST_RUNNER\b"
    r"|#!?\[cfg\((?:not|any)\("
    r"|\bprocess\.(?:reallyE|e)xit\((?![1-9])"  # node reports on a file that exits midway as if it had no more tests
)
_INLINE_TESTS = {".rs": r"#\[(\w+::)*(test|rstest)\b|cfg\(test\)|^\s*//[/!].*```", ".py": r"^\s*>>> "}


def is_loaded_by_runners(path: str) -> bool:
    return posixpath.basename(path.replace("/__init__.py", ".py")).lower() in LOADED_BY_RUNNERS


def is_settings(path: str) -> bool:
    """Whether a runner loads this file by itself, or takes its settings from it."""
    return is_loaded_by_runners(path) or bool(re.search(_OTHER_SETTINGS, path.lower()))


def is_in_test_folder(path: str) -> bool:
    return bool(re.search(_TEST_FOLDER, path)) and "src/main/" not in path


def is_in_data_folder(path: str) -> bool:
    """Whether even code at this path is only input for tests."""
    return bool(re.search(r"(^|/)(testdata|fixtures|__fixtures__)/", path))


def doubtful_folder(path: str) -> str | None:
    """Return the folder that alone makes a file look like a test's, if a product could have one of that name too."""
    found = re.search(_TEST_FOLDER, path)
    if not found or re.search(_SURE_TEST_FOLDER, path) or re.search(_TEST_CASE, path) or re.search(_SUPPORT, path):
        return None
    return path[: found.end() - 1]


def is_test_case(path: str) -> bool:
    """Whether a runner would collect tests from this file."""
    if is_in_data_folder(path):
        return False
    return bool(re.search(_TEST_CASE, path) or (is_in_test_folder(path) and re.search(_CASE_IN_TEST_FOLDER, path)))


def is_test_file(path: str) -> bool:
    """Whether this is a test, or a helper, fixture or snapshot of one."""
    if re.search(_PROSE, path) and not (path.endswith(CODE_ENDINGS) or is_in_data_folder(path)):
        return False
    if is_in_test_folder(path) or re.search(_TEST_CASE, path) or re.search(_SUPPORT, path):
        return True
    return not path.endswith(CODE_ENDINGS) and (is_snapshot(path) or bool(re.search(_EXPECTED_DATA, path)))


def is_test_code(path: str, text: str) -> bool:
    """Whether a Python or JavaScript file, whatever its name, holds tests or assertions and no product."""
    if not path.endswith(".py"):
        declares_tests = re.search(r"""(?m)^(describe|suite|it|test)(\.\w+)?\(['"`]""", text)
        return bool(declares_tests) and not re.search(r"(?m)^(export |(module\.)?exports\b)", text)
    if re.fullmatch(r"testing|assert\w*|matchers|helpers?", posixpath.basename(path).removesuffix(".py")):
        return bool(re.search(r"(?m)^def assert_", text))
    if "def test" not in text:
        return False
    public = re.findall(r"(?m)^(@.*fixture.*\n)?(?:async )?(?:def|class) ([a-zA-Z].*)", text)
    return "assert" in text and all(fixture or re.match(r"[tT]est|.*TestCase\)", head) for fixture, head in public)


def is_only_named_like_a_test(path: str, text: str) -> bool:
    """Whether a module such as `ab_test.py`, outside any test folder, has nothing of a test in it."""
    if not path.endswith(".py") or is_in_test_folder(path) or re.search(_SUPPORT, path) or "settings" in path:
        return False
    return bool(text.strip()) and not re.search(r"assert|pytest|unittest|[mM]ock|def test|TestCase|import.*\*", text)


def is_snapshot(path: str) -> bool:
    """Whether this looks like the expected output of a test, which some runners write when it is missing."""
    return bool(
        re.search(
            r"(?i)\.(snap|ambr|golden)$|\.(approved|expected)\.|(^|/)_*(snapshots?|snaps|golden|expected|cassettes)_*/",
            path,
        )
    )


def test_of_snapshot(path: str) -> str | None:
    """Return the name of the test file, or its stem, that a snapshot belongs to."""
    found = re.search(r"(?:^|/)__snapshots__/([^/]+?)(?:\.snap$|\.ambr$|/)", path)
    return found[1] if found else None


def starts_to_skip(old: str, new: str) -> bool:
    """Whether source code gains a way to skip the tests that call it."""
    before, after = Counter(old.split("\n")), Counter(new.split("\n"))  # searching whole files is ten times slower
    added, removed = ("\n".join(lines.elements()) for lines in (after - before, before - after))
    return len(re.findall(_SKIP, added)) > len(re.findall(_SKIP, removed))


def has_inline_tests(path: str, text: str) -> bool:
    """Whether a source file holds tests: Rust's, doctests, or vitest's."""
    pattern = _INLINE_TESTS.get(posixpath.splitext(path)[1], r"import\.meta\.vitest")
    return bool(re.search(pattern, text, re.M))
