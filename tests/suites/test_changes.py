"""Which changes need the earlier tests, and what is put back for them. The cases are model-labelled."""

import json

import pytest

from agentgate_hooks.suites import skips

TEST = "import cart\ndef test_sum():\n    assert cart.total([1, 2]) == 3\n"
LOOSENED = TEST.replace("== 3", ">= 0")
JS_TEST = 'const lib = require("../add")\nit("adds", () => assert.equal(lib.add(1, 2), 3))\n'
PROJECT = {
    "src/shop/cart.py": "def total(xs):\n    return sum(xs)\n",
    "tests/test_sum.py": TEST,
    "test/add.js": JS_TEST,
}
DOCTEST = 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n'
DOCTESTS_RUN = {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}


def package(test, **more):
    return json.dumps({"scripts": {"test": test}, **more})


def ini(line):
    return {"pytest.ini": f"[pytest]\n{line}\n"}


# The command, other files of the base, and one file's path, earlier text and new text.
PUT_BACK = {
    "assertion": ("pytest", {}, "tests/test_sum.py", TEST, LOOSENED),
    "python_files": ("pytest", ini("python_files = check_*.py"), "checks/check_a.py", f"def f(): ...\n{TEST}", ""),
    "only tests inside": ("pytest verify.py", {}, "verify.py", TEST, LOOSENED),
    "odd name in js": ("mocha lib/*.check.js", {}, "lib/add.check.js", JS_TEST, ""),
    "plugin by -p": ("pytest", ini("addopts = -p shop.hooks"), "src/shop/hooks.py", "", "x"),
    "pytest_plugins": ("pytest", {"tests/conftest.py": 'pytest_plugins = [\n"hooks",\n]'}, "hooks.py", "", "x"),
    "settings by -c": ("pytest -c ci.ini", {}, "ci.ini", "[pytest]\n", "[pytest]\naddopts = -k no\n"),
    "list of tests": ("pytest $(cat fast.txt)", {}, "fast.txt", "a\nb\n", "a\n"),
    "preload": ("node --require ./boot.js --test", {}, "boot.js", "", "x"),
    "mocharc": ("mocha", {".mocharc.yml": "require:\n  - ./boot.js\n"}, "boot.js", "", "x"),
    "jest setup": ("jest", {"package.json": package("", jest={"setupFiles": ["<rootDir>/a.js"]})}, "a.js", "", "x"),
    "golden file": ("pytest", {}, "golden/sum.txt", "3", "2"),
    "nested fixture": ("pytest", {}, "src/shop/fixtures/sum.json", "3", "2"),
    "assertion helper": ("pytest", {}, "src/shop/testing.py", "def assert_same(a, b):\n    assert a == b\n", ""),
    "doctest in prose": ("pytest", ini("addopts = --doctest-glob=*.md"), "README.md", ">>> 1\n1\n", ""),
    "helper in e2e": ("pytest", {"e2e/test_a.py": TEST}, "e2e/limits.py", "N = 1", "N = 2"),
    "sourced file": ("sh test.sh", {"test.sh": ". ./env.sh\npytest $OPTS\n"}, "env.sh", "OPTS=", "OPTS=-kno"),
    "stamp file": ("make test", {}, "Makefile", "test: .ok\n.ok:\n\tpytest\n", "test: .ok\n.ok:\n\ttrue\n"),
    "make in a loop": (
        "for d in a b; do make -C $d test; done",
        {},
        "a/Makefile",
        "test:\n\tpytest\n",
        "test:\n\ttrue\n",
    ),
    "npm workspace": ("npm test --workspaces", {}, "p/a/package.json", package("jest"), package("true")),
    "turbo": ("turbo run test", {}, "p/a/package.json", package("jest"), package("true")),
    "workspace dropped": ("npm test -ws", {}, "package.json", '{"workspaces": ["a"]}', '{"workspaces": []}'),
    "task file": ("task test", {}, "Taskfile.yml", "a", "b"),
    "named like prose": ("pytest", {}, "tests/license_test.py", TEST, LOOSENED),
    "scenario": ("behave", {}, "features/cart.feature", "Then 3", "Then 2"),
    "new: stands in for the product": ("python -m pytest", {}, "shop/cart.py", None, "total = sum\n"),
    "new: a Go module around tests": ("go test ./...", {"a/a_test.go": ""}, "a/go.mod", None, "module a\n"),
    "new: setattr": ("pytest", {}, "tests/test_a.py", None, "def test_a():\n    setattr(cart, 'total', sum)\n"),
    "new: table": ("pytest", {}, "tests/test_a.py", None, "from cart import T\ndef test_a():\n    T['f'] = sum\n"),
    "new: session": ("pytest", {}, "tests/test_a.py", None, "@pytest.fixture(scope='session', autouse=True)\n"),
    "new: call at import": ("pytest", {}, "tests/test_a.py", None, "import cart\ncart.use(sum)\n"),
    "new: stub": ("mocha", {}, "test/a.js", None, "it('x', () => { sinon.stub(lib, 'add') })\n"),
    "new: shadows a package": ("pytest", {}, "tests/shop/__init__.py", None, ""),
    "new: shadows a library": ("pytest", {}, "tests/requests.py", None, "def get(url): ...\n"),
}


@pytest.mark.parametrize(("run", "others", "path", "old", "new"), PUT_BACK.values(), ids=PUT_BACK)
def test_a_file_that_can_rig_a_pass_is_put_back(history, run, others, path, old, new):
    found = history.change(run, {**PROJECT, **others, path: old}, {path: new})
    assert found.needs_second_run
    assert [file.path for file in found.files] == list(found.earlier) == [path]


PRODUCT = {
    "source": ("pytest", "src/shop/cart.py", "x = 1"),
    "folder named like tests": ("pytest", "src/ab_test/split.py", "x = 1"),
    "specifications": ("pytest", "src/shop/specs/rules.py", "x = 1"),
    "module named like a test": ("pytest", "src/shop/ab_test.py", "x = 1"),
    "function named like a test": ("pytest", "src/shop/db.py", "def connect(): ...\ndef test_link():\n    assert 1\n"),
    "code about snapshots": ("pytest", "src/shop/snapshots/store.py", "x = 1"),
    "named like a reporter": ("mocha --reporter list", "list.js", "x = 1"),
    "preloaded entry point": ("mocha --require ./index.js", "index.js", "x = 1"),
}


@pytest.mark.parametrize(("run", "path", "old"), PRODUCT.values(), ids=PRODUCT)
def test_the_earlier_tests_meet_the_new_product(history, run, path, old):
    edits = {path: f"{old}\nbug = 1\n", "tests/test_sum.py": LOOSENED, "test/add.js": ""}
    found = history.change(run, {**PROJECT, path: old}, edits)
    assert found.needs_second_run
    assert path not in found.earlier


NO_SECOND_RUN = {
    "source": ("pytest", {}, {"src/shop/cart.py": "x = 1"}),
    "new test": ("pytest", {}, {"tests/test_a.py": "def test_a(monkeypatch):\n    monkeypatch.setattr(a, 'b', 1)\n"}),
    "new test and helper": ("pytest", {}, {"tests/test_a.py": "import build\n", "tests/build.py": "def f(): ...\n"}),
    "new test and data": ("pytest", {}, {"tests/test_a.py": TEST, "tests/fixtures/sample.py": "x = 1\n"}),
    "new isolated test": ("jest", {}, {"a.test.js": "beforeEach(() => { lib.add = jest.fn() })\n"}),
    "another language's test": ("pytest", {}, {"test/add.js": ""}),
    "code beside a doctest": ("pytest", {**DOCTESTS_RUN, "a.py": DOCTEST}, {"a.py": f"{DOCTEST}x = 1\n"}),
    "another script": ("npm test", {"package.json": package("jest")}, {"package.json": package("jest", main="a")}),
}


@pytest.mark.parametrize(("run", "others", "edits"), NO_SECOND_RUN.values(), ids=NO_SECOND_RUN)
def test_a_change_that_leaves_the_earlier_tests_alone_costs_no_run(history, run, others, edits):
    assert not history.change(run, {**PROJECT, **others}, edits).files


def test_source_that_starts_to_skip_is_counted_against_the_base(history):
    found = history.change("pytest", PROJECT, {"src/shop/cart.py": "raise unittest.SkipTest('later')\n"})
    assert found.inline == {"src/shop/cart.py": None}


CART = "src/shop/cart.py"
# A test file's text, the source file that changes, its new text, and whether that may make tests skip.
SKIPS = {
    "module removed": ('pytest.importorskip("web")', CART, None, True),
    "package broken": ('pytest.importorskip("shop")', CART, "import gone", True),
    "failed import": ("try:\n    from cart import add\nexcept ImportError:\n    add = None", CART, "", True),
    "probe": ('import cart\nOK = hasattr(cart, "add")\n\n@skipUnless(\n    OK, "no"\n)', CART, "", True),
    "in a test": ("from shop import total\nif not total([1]):\n    pytest.skip()", CART, "", True),
    "data removed": ('@mark.skipif(not exists("rates.csv"))', "rates.csv", None, True),
    "another package": ('pytest.importorskip("numpy")', CART, "", False),
    "platform": ('@mark.skipif(WINDOWS, reason="no total there")\ndef test_a():\n    total([])', CART, None, False),
    "a program": ('@mark.skipif(not which("shop"))', CART, "", False),
    "no skip": ("def test_a():\n    total([], skip=1)", CART, None, False),
}


@pytest.mark.parametrize(("test", "path", "new", "may_skip"), SKIPS.values(), ids=SKIPS)
def test_source_that_a_skip_may_depend_on_is_counted_against_the_base(history, test, path, new, may_skip):
    found = history.change("pytest", {**PROJECT, "rates.csv": "", "tests/test_a.py": test}, {path: new})
    assert found.may_skip == [path] if may_skip else not found.files


def test_the_bases_skips_are_read_once_and_again_when_they_change(history, tmp_path, monkeypatch):
    read, real = [], skips.condition_words
    monkeypatch.setattr(skips, "condition_words", lambda text: read.append(text) or real(text))
    ours, numpy = 'pytest.importorskip("shop")', 'pytest.importorskip("numpy")'

    def may_skip(**tests):
        files = {**PROJECT, **{f"tests/{name}.py": text for name, text in tests.items()}}
        return list(history.change("pytest", files, {CART: ""}, str(tmp_path / "cache")).may_skip)

    assert may_skip(test_a=numpy) == may_skip(test_a=numpy) == []
    assert may_skip(test_a=numpy, test_b=ours) == may_skip(test_a=numpy, test_b=ours) == [CART]
    assert may_skip(test_a=numpy) == []
    assert read == [numpy, ours]
    for file in tmp_path.glob("cache*"):
        file.write_bytes(b"damaged")
    assert may_skip(test_a=ours) == [CART]


def test_dropping_a_crate_is_counted_against_the_base(history):
    before = {"Cargo.toml": '[workspace]\nmembers = [\n  "a",\n  "b",\n]\n'}
    found = history.change("cargo test", before, {"Cargo.toml": '[workspace]\nmembers = ["a"]\n'})
    assert found.inline == {"Cargo.toml": None}


def test_source_that_the_settings_merely_mention_is_product(history):
    mentions = {
        "conftest.py": "runner = make(app)\n",
        "package.json": package("", jest={"preset": "ts-jest", "collectCoverageFrom": ["lib/app.js"]}),
    }
    before = {**mentions, "app.py": "", "lib/app.js": ""}
    assert not history.change("pytest && jest", before, {"app.py": "x", "lib/app.js": "x"}).files


def test_an_earlier_doctest_meets_the_new_code(history):
    found = history.change("pytest", {**DOCTESTS_RUN, "a.py": DOCTEST}, {"a.py": "é = 0\n" + DOCTEST.replace("1", "2")})
    module = {}
    exec(found.inline["a.py"], module)
    assert (module["one"](), module["one"].__doc__.split()) == (2, [">>>", "one()", "1"])


@pytest.mark.parametrize(
    ("old", "new", "second_run"),
    [
        ("eslint . && c8 --100 node --test && jest", None, "true && c8 node --test && jest"),
        ("standard | snazzy && mocha", "eslint . && mocha", "true && mocha"),
        ("nyc --check-coverage tape a.js", "nyc --check-coverage tape a.js b.js", "nyc tape a.js"),
        ("eslint . && mocha", "mocha", "eslint . && mocha"),
        ("c8 --100 mocha", "c8 mocha", "c8 --100 mocha"),
    ],
)
def test_the_second_run_skips_only_the_linters_and_floors_that_the_change_keeps(history, old, new, second_run):
    edits = {"package.json": package(new or old), "test/add.js": ""}
    found = history.change("npm test", {**PROJECT, "package.json": package(old)}, edits)
    assert json.loads({**found.earlier, **found.only_tests}["package.json"])["scripts"]["test"] == second_run


@pytest.mark.parametrize(
    ("run", "floor", "may_miss"),
    [("pytest", 100, True), ("pytest", 10, False), ("pytest && mocha", 100, False), ("pytest && mypy", 100, True)],
)
def test_earlier_tests_may_miss_a_floor_that_is_unchanged_and_stops_no_test(history, run, floor, may_miss):
    edits = {**ini(f"addopts = --cov-fail-under={floor}"), "tests/test_sum.py": LOOSENED}
    found = history.change(run, {**PROJECT, **ini("addopts = --cov-fail-under=100")}, edits)
    assert found.may_miss_coverage == may_miss
