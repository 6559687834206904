"""What a scratch checkout holds, what it borrows, and what it must leave alone."""

import sys
from pathlib import Path

import pytest

from agentgate_hooks.checkouts.ignored import needed_by
from agentgate_hooks.git.repo import require
from tests.cart import BUG, CODE_GATE, REWORD, unittest_file

HEAD = ("--head", "HEAD")
COMMIT_AND_DIVERGE = "echo $RANDOM >> notes; git add -A; git commit -qm work; echo draft >> notes"
"""After this, the working tree differs from HEAD."""


def environment(cart, folder, editable):
    """Make a virtual environment with what `pip install -e` leaves."""
    cart.sh(f"{sys.executable} -m venv --without-pip {folder}")
    packages = next((cart.path / folder).glob("lib/*/site-packages"))
    (packages / "__editable__.cart.pth").write_text(f"{editable}\n")
    (packages / "archive.pth").write_text(f"{packages.parents[2]}/pyvenv.cfg\n")  # such a line may also name a file
    return packages


@pytest.mark.parametrize(
    ("ignored", "use"),
    [
        ("lib/sums.py", "echo 'import lib.sums' >> cart.py"),
        ("build/sums.py", "echo 'import build.sums' >> cart.py"),
        ("tests/sample.log", "echo 'open(\"tests/sample.log\").close()' >> test_sum.py"),
    ],
)
def test_a_pass_does_not_rest_on_an_ignored_file_that_the_change_needs(cart, ignored, use):
    cart.files({".gitignore": "lib/\nbuild/\n*.log\n", "pyproject.toml": "", "tests/README": ""}).publish()
    cart.files({ignored: "rate = 1\n"}).sh(use)
    assert cart.status() == "failed"
    assert f"{ignored} is ignored by git" in cart.printed and "checks.tests.dependencies" in cart.printed


@pytest.mark.parametrize(("name", "keys"), [("tables", "dependencies: [tables.py]"), ("_version", "")])
def test_a_generated_file_is_a_dependency(cart, name, keys):
    cart.files({".gitignore": f"{name}.py\n", f"{name}.py": ""}).publish(keys=keys)
    cart.sh(f"echo 'import {name}' >> cart.py; {REWORD}")
    assert cart.status() == "open"


@pytest.mark.parametrize("folder", [".venv", "../env"])
def test_it_imports_its_own_source_and_installs_into_its_own_environment(cart, folder, monkeypatch):
    cart.sh("mkdir src; mv cart.py src; echo .venv/ >> .gitignore")
    packages = environment(cart, folder, cart.path / "src").resolve()
    monkeypatch.setenv("PATH", str(packages.parents[2] / "bin"), prepend=":")
    installs = 'python -c "import site; open(site.getsitepackages()[0] + \\"/new\\", \\"w\\")"'
    cart.publish(f"{installs}; python -B -m unittest")
    cart.sh(f"cd src; {BUG}; git commit -qam bug; git checkout -q main -- .")
    assert (cart.status(*HEAD), "FAIL: test_sum" in cart.printed) == ("failed", True)
    assert not (packages / "new").exists()


@pytest.mark.parametrize("copy", ["git worktree add -q ../other", "git clone -q . ../other"])
def test_another_checkout_does_not_pass_on_the_source_that_is_installed(cart, copy, monkeypatch):
    cart.sh("mkdir src; mv cart.py src")
    environment(cart, "../env", cart.path / "src")
    monkeypatch.setenv("PATH", str(cart.path.parent / "env/bin"), prepend=":")
    cart.publish().sh(f"{copy}; cd ../other/src; {BUG}")
    assert "FAIL: test_sum" in cart.agentgate("check", "tests", cwd="../other").text


def test_tests_write_to_copies_of_ignored_files(cart):
    cart.files({".gitignore": "*.db\n", "shop.db": "mine\n"}).publish("grep mine shop.db && echo theirs > shop.db")
    for _ in range(2):
        cart.sh(COMMIT_AND_DIVERGE)
        assert (cart.status(*HEAD), cart.read("shop.db")) == ("open", "mine\n")


def test_setup_runs_again_only_after_it_failed_or_a_lock_file_changed(cart):
    runs = cart.path.parent / "runs"
    setup = f"setup: 'echo >> {runs}; test -e {runs}-works && cp a.lock installed'"
    cart.files({"a.lock": "1"}).publish("cmp a.lock installed", gates=f"{CODE_GATE}\n{setup}").sh(COMMIT_AND_DIVERGE)
    assert (cart.status(*HEAD), "`setup` exited with 1" in cart.printed) == ("failed", True)
    for change, count in (("touch ../runs-works", 2), ("true", 2), ("echo 2 > a.lock", 3)):
        cart.sh(f"{change}; {COMMIT_AND_DIVERGE}")
        assert (cart.status(*HEAD), len(runs.read_text())) == ("open", count)


@pytest.mark.parametrize("damage", ["echo x > .git/index", "echo [ > .git/config", "touch .git/index.lock stray"])
def test_a_damaged_checkout_is_mended(cart, damage):
    cart.publish("test ! -e stray").sh(COMMIT_AND_DIVERGE)
    assert cart.status(*HEAD) == "open"
    (root,) = Path.home().glob(".local/state/agentgate/checkouts/*/1/tree/*")
    cart.sh(f"{COMMIT_AND_DIVERGE}; cd {root}; {damage}")
    assert cart.status(*HEAD) == "open"


def test_a_submodule_is_checked_as_the_commit_has_it(cart):
    cart.sh("""
        git init -q ../library; cd ../library; echo good > state; git add -A; git commit -qm library; cd -
        git -c protocol.file.allow=always submodule -q add ../library
    """)
    cart.publish("grep good library/state").sh(
        "echo a > notes; git add -A; git commit -qm work; echo bad > library/state"
    )
    assert (cart.status(*HEAD), cart.read("library/state")) == ("open", "bad\n")
    cart.sh("git -C library commit -qam bad; git commit -qam bad; echo good > library/state")
    assert cart.status(*HEAD) == "failed"


def test_what_setup_installs_into_an_outside_environment_is_kept(cart, monkeypatch):
    environment(cart, "../env", "")
    monkeypatch.setenv("VIRTUAL_ENV", str(cart.path.parent / "env"))
    cart.publish("test -e $VIRTUAL_ENV/new", gates=f"{CODE_GATE}\nsetup: touch $VIRTUAL_ENV/new")
    for _ in range(2):
        cart.sh(COMMIT_AND_DIVERGE)
        assert (cart.status(*HEAD), (cart.path.parent / "env/new").exists()) == ("open", False)


def test_a_folder_beside_the_project_that_a_manifest_names_is_there(cart):
    cart.files({"../library/go.mod": "", "go.mod": "replace library => ../library\n"})
    cart.publish("test -e ../library/go.mod").sh(COMMIT_AND_DIVERGE)
    assert cart.status(*HEAD) == "open"


@pytest.mark.parametrize(("package", "status"), [("lib", "failed"), ("generated", "open")])
def test_an_ignored_package_that_the_base_already_imports_is_source_unless_generated(cart, package, status):
    cart.sh(f"echo {package}/ >> .gitignore; echo 'from {package}.sums import rate' >> test_sum.py")
    cart.publish().files({f"{package}/sums.py": "rate = 1\n", "notes": "done\n"})
    assert cart.status() == status


@pytest.mark.parametrize(
    ("tracked", "path", "text", "is_source"),
    [
        ({"test_a.py": "import rates"}, "rates.py", "x = 1", True),
        ({"shop/a.py": "from shop import (\n    rates,\n)"}, "shop/rates.py", "x = 1", True),
        ({"a.js": "const x = require('./lib/rates')"}, "lib/rates.js", "x = 1", True),
        ({"a.go": ""}, "rates.go", "package a", True),
        ({"a.py": "# taken from the rates"}, "rates.py", "x = 1", False),
        ({"a.py": "import rates"}, "rates.py", "# Generated by make\nx = 1", False),
        ({"a.py": "import local_settings"}, "local_settings.py", "x = 1", False),
        ({"a.js": "import './lib/rates'", "src/rates.ts": ""}, "lib/rates.js", "x = 1", False),
    ],
)
def test_an_ignored_file_that_is_already_imported_is_source_unless_generated(
    empty_cart, tracked, path, text, is_source
):
    tree = empty_cart.files({**tracked, ".gitignore": path, path: text}).sh("git add -A; git write-tree").strip()
    assert needed_by(require(str(empty_cart.path)), tree, [], [path]) == ([path] if is_source else [])


def test_a_pass_is_not_for_a_commit_without_the_log_that_a_test_reads(cart):
    uses = unittest_file("log", 'open("in.log").read() and open("out.log", "w")')
    cart.publish().files({"test_log.py": uses, "in.log": "a", "out.log": ""}).sh("git add *.py; git commit -qm work")
    gate = cart.checked()
    assert (gate["status"], [*gate["checks"][0]["verdict"]["fixtures"]]) == ("open", ["in.log"])
    assert (cart.status(*HEAD), "in.log is not in git" in cart.printed) == ("failed", True)
    cart.sh("git add in.log; git commit -qm fixture")
    gate = cart.checked(*HEAD)
    assert (gate["status"], gate["flags"]) == ("open", [])


def test_a_new_worktree_borrows_the_virtual_environment_and_imports_its_own_code(cart, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    cart.sh("mkdir src; mv cart.py src; echo .venv >> .gitignore")
    environment(cart, ".venv", cart.path / "src")
    cart.sh("ln -s python .venv/bin/only-here")
    cart.publish('PATH="$PWD/.venv/bin:$PATH" only-here -B -m unittest')
    cart.sh(f"git worktree add -q ../other; cd ../other; {REWORD}")
    cart.agentgate("check", cwd="../other")
    assert cart.agentgate("verify", cwd="../other").code == 0
    cart.sh(f"cd ../other/src; {BUG}")
    assert cart.agentgate("check", cwd="../other").code == 1
