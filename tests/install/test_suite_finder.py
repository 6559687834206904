"""The checks of the first policy, for many kinds of project."""

import pytest

from agentgate_hooks import policy
from agentgate_hooks.install import starter, suite_finder

NPM = '{"scripts": {"test": "jest"}}'
PYTEST = {"pytest.ini": "", "tests/test_a.py": ""}


def first_policy(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    return policy.parse(starter.policy(suite_finder.find(repo.git)).encode())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({**PYTEST, "package.json": NPM}, [("", "npm test"), ("", "pytest -q")]),
        ({"api/pytest.ini": "", "my web/package.json": NPM}, [("api", "pytest -q"), ("my web", "npm test")]),
        ({**PYTEST, ".venv/pyvenv.cfg": "", ".venv/.gitignore": "*"}, [("", 'PATH="$PWD/.venv/bin:$PATH" pytest -q')]),
        ({"manage.py": "import django"}, [("", "python manage.py test")]),
        ({**PYTEST, "Makefile": "test:\n\tpytest\n"}, [("", "make test")]),
        (
            {**PYTEST, "Makefile": "test:\n\tpytest\n", "web/package.json": NPM},
            [("", "make test"), ("web", "npm test")],
        ),
        ({"go.mod": "", "tools/go.mod": ""}, [("", "go test ./..."), ("tools", "go test ./...")]),
        ({"Cargo.toml": "[workspace]", "crates/a/Cargo.toml": ""}, [("", "cargo test")]),
        ({"pom.xml": "", "core/pom.xml": ""}, [("", "mvn -q test")]),
        ({"package.json": "{}", "pnpm-lock.yaml": "", "apps/a/package.json": NPM}, [("apps/a", "pnpm test")]),
        ({".rspec": "", "Gemfile": ""}, [("", "bundle exec rspec")]),
        ({"examples/a/package.json": NPM, "tests/fixtures/b/Cargo.toml": ""}, []),
    ],
)
def test_every_suite_becomes_a_check_that_the_gate_needs(repo, files, expected):
    rules = first_policy(repo, files)
    needed = [rules.checks[name] for gate in rules.gates.values() for name in gate.checks]
    assert [(check.cwd, check.run) for check in needed] == expected


def test_lock_files_that_a_runner_refreshes_may_change(repo):
    rules = first_policy(repo, {**PYTEST, "uv.lock": "", "core/Cargo.toml": ""})
    assert [list(check.may_change) for check in rules.checks.values() if check.run] == [
        ["uv.lock"],
        ["core/Cargo.lock"],
    ]


def test_a_scratch_checkout_gets_its_own_poetry_environment(repo):
    assert first_policy(repo, {**PYTEST, "poetry.lock": ""}).setup == "poetry install"


@pytest.mark.parametrize(
    ("script", "version", "env"),
    [("vitest", "4.0.1", {}), ("vitest", "2.1.9", {"CI": "true"}), ("vitest --run", "2.1.9", {})],
)
def test_ci_is_set_only_for_a_runner_that_would_otherwise_never_end(repo, script, version, env):
    files = {
        "package.json": NPM.replace("jest", script),
        "node_modules/vitest/package.json": f'{{"version": "{version}"}}',
    }
    assert first_policy(repo, files).checks["tests"].env == env


def test_a_manifest_with_windows_line_ends_is_followed(repo):
    files = {**PYTEST, "Makefile": b"test:\r\n\tpython -m \\\r\n\tpytest\r\n", "web/package.json": NPM}
    checks = first_policy(repo, files).checks.values()
    assert [check.run for check in checks if check.run] == ["make test", "npm test"]
