"""Which spellings of a check's command make the same run."""

import shutil

import pytest

from agentgate_hooks.git.repo import require
from agentgate_hooks.harness.same_run import SAME, SAME_IF_IT_PASSES, compare
from agentgate_hooks.policy import Check

IN_VENV = 'PATH="$PWD/.venv/bin:$PATH" pytest -q'
PACKAGED = {"tests/__init__.py": ""}


@pytest.fixture
def compared(empty_cart, monkeypatch):
    """Compare lines in a project with two virtual environments, of which `other` is on the PATH."""
    root = empty_cart.files({"cart.py": "", "tests/test_cart.py": "import cart\n"}).path
    for folder in (root / ".venv/bin", root / "other/bin"):
        folder.mkdir(parents=True)
        (folder / "python").symlink_to("/bin/sh")
        (folder / "pytest").write_text(f"#!{folder}/python\n")
        (folder / "pytest").chmod(0o755)
    shutil.copy(root / ".venv/bin/pytest", root)
    monkeypatch.setenv("PATH", f"{root}/other/bin", prepend=":")
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def result(run, line, knows_path=True, **keys):
        check = Check(name="tests", run=run, **keys)
        line = line.replace("ROOT", str(root))
        return compare(str(root), check, line, str(root), lambda: require(str(root)), knows_path=knows_path)

    return result


def test_a_line_is_the_same_run_only_with_the_same_program_and_arguments(compared):
    cases = [
        ("pytest -q", "cd 'ROOT' && pytest -v --tb=short 2>&1", SAME),
        ("pytest -q", "other/bin/pytest", SAME),
        ("pytest -q", "pytest -x", SAME_IF_IT_PASSES),
        ("pytest -q", ".venv/bin/pytest", None),
        ("pytest -q", "pytest -k sum", None),
        ("pytest -q", "pytest -q; true", None),
        ("pytest -q", "uv run pytest -q", None),
        ("pytest -m 'not slow'", "pytest -v -m 'not slow'", SAME),
        ("pytest && rm -v a", "pytest && rm a", None),
        (IN_VENV, "cd ROOT && . .venv/bin/activate && pytest", SAME),
        (IN_VENV, ".venv/bin/pytest", SAME_IF_IT_PASSES),
        (IN_VENV, "pytest -q", None),
        (IN_VENV, "source other/bin/activate && .venv/bin/pytest", None),
        (IN_VENV, "./pytest", None),
        (IN_VENV.replace("pytest -q", "make test"), "make test", None),
        ("uv run pytest -q", "uv run pytest", SAME),
        ("uv run pytest -q", "uv run other/bin/pytest", None),
        ("npm test", "npm run test --silent", SAME),
        ("npm test", "npm test -- --silent", None),
        ("go test ./...", "go test -v ./...", SAME),
        ("./check", "other/check", None),
    ]
    assert [(run, line, compared(run, line)) for run, line, _ in cases] == cases
    assert compared("other/bin/pytest", "pytest", knows_path=False) is None


def test_the_line_must_give_the_checks_variables(compared):
    lines = {"PYTHONPATH=. pytest": SAME, "python -m pytest": SAME, "pytest": None, "A=1 python -m pytest": None}
    assert {line: compared("pytest -q", line, env={"PYTHONPATH": "."}) for line in lines} == lines


@pytest.mark.parametrize(
    ("line", "files", "result"),
    [
        ("python -m pytest", {}, None),
        ("python -m pytest", PACKAGED, SAME),
        ("python -m pytest", {"pytest.ini": "[pytest]\npythonpath = .\n"}, SAME),
        ("python -m pytest", {"tests/test_cart.py": "import installed\n"}, SAME),
        (".venv/bin/python -m pytest", PACKAGED, None),
        ("pytest tests/", {}, SAME),
        ("pytest tests/", {"more/test_tax.py": ""}, None),
        ("pytest tests/", {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}, None),
        ("pytest tests", {"test_a.py": "", "pyproject.toml": '[tool.pytest]\ntestpaths = ["tests"]\n'}, SAME),
    ],
)
def test_for_pytest_the_layout_decides(compared, empty_cart, line, files, result):
    empty_cart.files(files)
    assert compared("pytest -q", line) == result
