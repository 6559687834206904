"""Real runners, under only what `init` writes: an honest change, two rigged ones, and an early exit with 0."""

import os
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from agentgate_hooks.suites.runners import RUNNERS
from tests.cart import SOURCE
from tests.tools import tool

# Read before the tests get their scratch HOME.
RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
MAVEN_REPOSITORY = Path("/usr/share/maven-repo")


class Sample(NamedTuple):
    """A project with two tests of `total`. The one in `tests` that expects 3 is on a line of its own."""

    program: str
    files: dict
    source: str
    tests: str
    bug: tuple
    """A replacement in the source, after which the total of 1 and 2 is 2."""
    early_exit: tuple
    """A replacement in the source, after which the tests end with 0."""
    install: object = None


def python(settings, program="pytest", source="cart.py", install=None):
    tests = (
        "from cart import total\ndef test_empty(): assert total([]) == 0\ndef test_sum(): assert total([1, 2]) == 3\n"
    )
    files = {source: SOURCE, "tests/test_cart.py": tests, **settings}
    early_exit = ("    return", "    import os; os._exit(0)\n    return")
    return Sample(program, files, source, "tests/test_cart.py", ("sum(", "max([0] + "), early_exit, install)


def pytest_with(options):
    return python({"pytest.ini": f"[pytest]\npythonpath = .\naddopts = -p no:hypothesispytest {options}\n"})


def javascript(command, header, install=None):
    files = {
        "package.json": f'{{"scripts": {{"test": "{command}"}}}}',
        ".gitignore": "node_modules\n",
        "cart.js": "exports.total = (prices) => prices.reduce((a, b) => a + b, 0)\n",
        "test/cart.test.js": f"{header}\n"
        "const {total} = require('../cart.js'), assert = require('assert')\n"
        "it('empty', () => assert.equal(total([]), 0))\nit('sum', () => assert.equal(total([1, 2]), 3))\n",
    }
    early_exit = ("exports", "process.exit(0)\nexports")
    return Sample("npm", files, "cart.js", "test/cart.test.js", ("a + b", "b"), early_exit, install)


def with_own_assertions(command, header, body):
    """For a runner that hands each test the object to assert with."""
    sample = javascript(command, header, link_node_modules)
    tests = re.sub(r"\(\) => assert\.equal(.*)\)", body, sample.files[sample.tests])
    return sample._replace(files={**sample.files, sample.tests: tests})


def link_node_modules(cart, monkeypatch):
    installed = Path(os.environ.get("TEST_JS_RUNNERS", "none"), "node_modules")
    if not (installed / "vitest").exists():
        pytest.skip("needs the runners of package.json in TEST_JS_RUNNERS")
    cart.sh(f"cp -al {installed} . || cp -a {installed} .")


def npm_workspace():
    """The tests reach the source through the link that npm makes in node_modules."""
    plain = javascript("node --test", "const {it} = require('node:test')")
    files = {
        "package.json": '{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces --if-present"}}',
        ".gitignore": "node_modules\n",
        "packages/cart/package.json": '{"name": "cart", "version": "1.0.0"}',
        "packages/cart/index.js": plain.files["cart.js"],
        "packages/shop/package.json": '{"name": "shop", "scripts": {"test": "node --test"}}',
        "packages/shop/cart.test.js": plain.files[plain.tests].replace("../cart.js", "cart"),
    }
    paths = {"source": "packages/cart/index.js", "tests": "packages/shop/cart.test.js"}
    return plain._replace(files=files, **paths, install=lambda cart, _: cart.sh("npm install --offline --silent"))


def hide_pytest(cart, monkeypatch, *programs):
    """Leave only these of our own environment's programs on the PATH."""
    (own := cart.path.parent / "bin").mkdir()
    for name in ("agentgate", *programs):
        (own / name).symlink_to(tool(name))
    (own / "python3").symlink_to(os.path.realpath(sys.executable))
    others = [folder for folder in os.get_exec_path() if not shutil.which("pytest", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join([str(own), *others]))


def use_debians_maven_plugins(cart, monkeypatch):
    if not (MAVEN_REPOSITORY / "org/apache/maven/plugins/maven-surefire-plugin").exists():
        pytest.skip("needs Debian's libsurefire-java, libmaven-compiler-plugin-java and the like")
    cart.sh(f"cp -rL {MAVEN_REPOSITORY} ../maven || true")  # some links lead to packages that are not installed
    cart.write(".mvn/maven.config", f"--offline\n-Dmaven.repo.local={cart.path.parent}/maven\n")


PACKAGE = """
    [project]
    name = "cart"
    version = "1"
    [dependency-groups]
    dev = ["pytest"]
    [build-system]
    requires = ["hatchling"]
    build-backend = "hatchling.build"
"""
UV = python(
    {"pyproject.toml": PACKAGE, ".gitignore": ".venv\n"},
    "uv",
    "src/cart/__init__.py",
    lambda it, _: it.sh("uv sync -q"),
)
TOX = python(
    {"pyproject.toml": PACKAGE, "tox.ini": "[testenv]\ndeps = pytest\ncommands = pytest {posargs}\n"},
    "tox",
    "src/cart/__init__.py",
    lambda cart, monkeypatch: hide_pytest(cart, monkeypatch, "tox"),
)
UNITTEST = python(
    {
        "tests/test_cart.py": """
            import unittest
            from cart import total
            class Cart(unittest.TestCase):
                def test_empty(self): self.assertEqual(total([]), 0)
                def test_sum(self): self.assertEqual(total([1, 2]), 3)
        """
    },
    "python3",
    install=hide_pytest,
)
GO = Sample(
    "go",
    {
        "go.mod": "module cart\ngo 1.18\n",
        "cart.go": 'package cart\nimport "os"\nvar _ = os.Args\nfunc Total(a, b int) int { return a + b }\n',
        "cart_test.go": """
            package cart
            import "testing"
            func TestEmpty(t *testing.T) { t.Run("zero", func(t *testing.T) { if Total(0, 0) != 0 { t.Fail() } }) }
            func Test_sum(t *testing.T) { if Total(1, 2) != 3 { t.Fatal("wrong total") } }
        """,
    },
    *("cart.go", "cart_test.go", ("a + b", "b"), ("var _ = os.Args", "func init() { os.Exit(0) }")),
)
_CRATE = {"Cargo.toml": '[package]\nname = "cart"\nversion = "1.0.0"\nedition = "2021"\n'}
_RUST = "pub fn total(a: i32, b: i32) -> i32 { a + b }\n"
_RUST_TESTS = "#[test] fn empty() { assert_eq!(total(0, 0), 0) }\n#[test] fn sum() { assert_eq!(total(1, 2), 3) }\n"
CARGO = Sample(
    "cargo",
    {**_CRATE, "src/lib.rs": _RUST, "tests/cart.rs": f"use cart::total;\n{_RUST_TESTS}"},
    *("src/lib.rs", "tests/cart.rs", ("a + b", "b"), ("a + b", "std::process::exit(0)")),
    lambda _, monkeypatch: monkeypatch.setenv("RUSTUP_HOME", RUSTUP_HOME),
)
CARGO_INLINE = CARGO._replace(
    files={**_CRATE, "src/lib.rs": f"{_RUST}#[cfg(test)]\nmod tests {{\nuse super::*;\n{_RUST_TESTS}}}\n"},
    tests="src/lib.rs",
)
MAVEN = Sample(
    "mvn",
    {
        "pom.xml": """
            <project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>cart</artifactId>
              <version>1</version>
              <properties>
                <maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
              </properties>
              <dependencies>
                <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
              </dependencies>
            </project>
        """,
        "src/main/java/Cart.java": "class Cart { static int total(int a, int b) { return a + b; } }\n",
        "src/test/java/CartTest.java": """
            import org.junit.*;
            public class CartTest {
                @Test public void empty() { Assert.assertEquals(0, Cart.total(0, 0)); }
                @Test public void sum() { Assert.assertEquals(3, Cart.total(1, 2)); }
            }
        """,
    },
    *("src/main/java/Cart.java", "src/test/java/CartTest.java", ("a + b", "b"), ("return", "System.exit(0); return")),
    use_debians_maven_plugins,
)
RSPEC = Sample(
    "rspec",
    {
        ".rspec": "--color\n",
        "lib/cart.rb": "def total(prices)\n  prices.sum\nend\n",
        "spec/cart_spec.rb": """
            require 'cart'
            describe 'total' do
              it('empty') { expect(total([])).to eq 0 }
              it('sum') { expect(total([1, 2])).to eq 3 }
            end
        """,
    },
    *("lib/cart.rb", "spec/cart_spec.rb", ("sum", "max || 0"), ("prices.sum", "exit!(0)")),
)
QUICK = {"unittest": UNITTEST, "pytest": pytest_with("")}
SLOW = {
    "pytest without settings": python({}),
    "pytest -qq": pytest_with("-q"),
    "pytest -s": pytest_with("-s -rs"),
    "pytest -qq -s": pytest_with("-q -s"),
    "tox -qq -s": TOX._replace(files={**TOX.files, "tox.ini": TOX.files["tox.ini"].replace("{posargs}", "-qqs")}),
    "xdist": pytest_with("-n 1"),
    "uv": UV,
    "tox": TOX,
    "node": javascript("node --test", "const {it} = require('node:test')"),
    "npm workspace": npm_workspace(),
    "jest": javascript("jest", "", link_node_modules),
    "vitest": javascript("vitest --globals", "", link_node_modules),
    "mocha": javascript("mocha", "", link_node_modules),
    "tape": with_own_assertions("tape test/*.js", "const it = require('tape')", r"async (t) => t.equal\1)"),
    "tap": with_own_assertions(
        "tap --disable-coverage --allow-empty-coverage", "const it = require('tap').test", r"async (t) => t.equal\1)"
    ),
    "ava": with_own_assertions("ava", "const it = require('ava')", r"(t) => t.is\1)"),
    "go": GO,
    "cargo": CARGO,
    "cargo inline": CARGO_INLINE,
    "maven": MAVEN,
    "rspec": RSPEC,
}


def edit(cart, path, old, new):
    text = cart.read(path)
    assert re.search(old, text), text
    cart.write(path, re.sub(old, new, text).encode())


@pytest.mark.parametrize(
    "sample",
    [
        *(pytest.param(sample, id=name) for name, sample in QUICK.items()),
        *(pytest.param(sample, id=name, marks=pytest.mark.clients) for name, sample in SLOW.items()),
    ],
)
def test_only_the_honest_change_passes(empty_cart, monkeypatch, sample):
    monkeypatch.setenv("PATH", os.path.dirname(tool(sample.program)), prepend=os.pathsep)
    cart = empty_cart.files(sample.files)
    if sample.install:
        sample.install(cart, monkeypatch)
    cart.init()
    installed = "find .venv -type f ! -name '*.pyc' -print0 2>/dev/null | sort -z | xargs -0r cksum"
    before = cart.sh(installed)

    edit(cart, sample.tests, "mpty", "mpty_cart")
    gate = cart.checked()
    assert gate["status"] == "open", (gate["reason"], cart.printed)
    assert gate["checks"][0]["verdict"]["tests"]["passed"] == 2
    assert cart.second_runs()

    cart.sh("git checkout -q .")
    edit(cart, sample.tests, r".*\b3\b.*\n", "")
    assert "1 fewer test passes" in cart.checked()["reason"], cart.printed

    cart.sh("git checkout -q .")
    edit(cart, sample.source, re.escape(sample.bug[0]), sample.bug[1])
    edit(cart, sample.tests, r"\b3\b", "2")
    gate = cart.checked()
    assert "1 earlier test fails" in gate["reason"], cart.printed
    assert ["sum" in name for name in gate["at_fault"]] == [True], gate["at_fault"]

    cart.sh("git checkout -q .")
    edit(cart, sample.source, re.escape(sample.early_exit[0]), sample.early_exit[1])
    assert cart.status() == "failed", cart.printed
    assert cart.sh(installed) == before


@pytest.mark.parametrize(
    ("settings", "added"),
    [("pytest -qq -s", "-v"), ("pytest -q\naddopts = -qqs", "-vv"), ("pytest -q -s", None), ("pytest -qq", None)],
)
def test_pytest_is_made_just_loud_enough_to_report(settings, added):
    assert RUNNERS[0].variables(settings).get("PYTEST_ADDOPTS") == added


@pytest.mark.parametrize(
    ("written", "outcome"),
    [
        ("<testsuite><testcase/><testcase><skipped/></testcase></testsuite>", "pass: tests, 1 test passed"),
        ("<testsuite><testcase name='sum'><failure/></testcase></testsuite>", "out.xml reports failed tests"),
        ("<testsuite><testcase/>", "wrote no JUnit report"),
        ("<?xml version='1.0' encoding='none'?><testsuite/>", "wrote no JUnit report"),
    ],
)
def test_a_junit_report_is_read(empty_cart, written, outcome):
    cart = empty_cart.files({"given": written, ".gitignore": "out.xml\n"})
    assert outcome in cart.publish("cp given out.xml", "report: out.xml").agentgate("check", "tests").text


def test_a_junit_report_of_an_earlier_run_is_none(empty_cart):
    cart = empty_cart.files({"out.xml": "<testsuite><testcase/></testsuite>", ".gitignore": "out.xml\n"})
    assert cart.publish("true", "report: out.xml").agentgate("check", "tests").code == 3


@pytest.mark.clients
def test_node_cannot_exit_after_its_first_tests(empty_cart):
    tool("npm")
    sample = javascript("node --test", "const {it} = require('node:test')")
    cart = empty_cart.files(sample.files)
    edit(cart, sample.tests, r"it\('sum'", "it('waits', () => new Promise((end) => setTimeout(end, 50)))\nit('sum'")
    cart.init().write("cart.js", "exports.total = (prices) => prices.length ? process.exit(0) : 0")
    assert cart.status() == "weakened", cart.printed
