"""The first policy of a project."""

from __future__ import annotations

import json
import os
import re

from agentgate_hooks import state
from agentgate_hooks.git.repo import Repo

# The first row whose file exists and holds the pattern gives the project's test command.
_TEST_COMMANDS = (
    ("Makefile", r"(?m)^test *:(?!:?=)", "make test"),
    ("justfile", r"(?m)^test(?: .*)?:(?!=)", "just test"),
    ("package.json", r'"test"\s*:\s*"(?!echo \\"Error)', "npm test"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("gradlew", "", "./gradlew test"),
    ("pom.xml", "", "mvn -q test"),
    ("mix.exs", "", "mix test"),
    (".rspec", "", "bundle exec rspec"),
    *((name, "", "pytest -q") for name in ("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py")),
    *((name, "pytest", "pytest -q") for name in ("pyproject.toml", "setup.cfg", "tox.ini", "requirements-dev.txt")),
    ("manage.py", "django", "python manage.py test"),
)
_PYTHON_TESTS = (":(glob)**/test_*.py", ":(glob)**/*_test.py")
_RUNNERS = {
    "npm test": (("pnpm-lock.yaml", "pnpm test"), ("yarn.lock", "yarn test"), ("bun.lock", "bun run test")),
    "pytest -q": (("uv.lock", "uv run pytest -q"), ("poetry.lock", "poetry run pytest -q")),
}


def test_command(repo: Repo) -> str | None:
    def holds(name: str, pattern: str = "") -> bool:
        path = os.path.join(repo.root, name)
        return os.path.isfile(path) and bool(re.search(pattern.encode(), state.read(path) or b""))

    command = next((command for name, pattern, command in _TEST_COMMANDS if holds(name, pattern)), None)
    if command is None and repo.run("ls-files", "--cached", "--others", "--exclude-standard", *_PYTHON_TESTS):
        command = "pytest -q"
    return next((other for name, other in _RUNNERS.get(command or "", ()) if holds(name)), command)


def policy(command: str | None) -> str:
    off = "" if command else "# "
    return f"""\
# agentgate's policy. Gates read it from the base branch, so commit it there.
version: 1

checks:
  # `agentgate check` runs this. Its verdict is void if it changes the project's files.
  {off}tests: {{run: {json.dumps(command or "make test")}, verdict: exit-code}}
  # Your agent's `checker` subagent. Add `criteria: FILE` to give it a numbered list to answer.
  review: {{subagent: checker}}

gates:
  # Work reaches the base branch only with a pass of these checks for exactly that content.
  # Add `review` to need the checker's pass too.
  {off}code: {{paths: ["**"], checks: [tests]}}
  # To need a person's yes, run `agentgate enroll NAME`, then:
  # payments: {{paths: [src/payments/], approvals: 1}}
  # To keep files out of every commit:
  # credentials: {{paths: ["*.pem", .env], deny: true}}
"""
