import math

import pytest

from agentgate_hooks import guard, policy
from agentgate_hooks.policy.patterns import matcher

RULES = """
version: 1
permissions:
  allow: [Read, Bash(ls*), Bash(git status*), "Bash(npm run test:*)", Bash(true), Edit(src/**), mcp__docs,
          "WebFetch(domain:*.example.com)", Bash(npm publish*)]
  ask: [Bash(npm publish*), Bash(git push*), Edit(*.lock)]
  deny: [Read(.env), Read(~/.ssh/**), Bash(curl *), Edit(/secrets/), mcp__docs__delete*]
  default: %s
  profiles:
    reviewer: {deny: [Write, Edit], default: allow}
"""


@pytest.fixture
def answer(repo, home):
    repo.sh("touch .env src/.env ~/key; ln -s .env link; mkdir ~/.ssh; touch ~/.ssh/id")

    def judged(tool, what, default="allow", profile=None):
        call = guard.ToolCall(tool, str(repo.path), profile=profile, writes=tool in ("Edit", "Write"))
        if tool == "Bash":
            call.command = what
        elif tool in ("Read", "Grep", "Edit", "Write"):
            call.paths = [str(repo.path / what.replace("~", str(home)))]
        else:
            call.subject = what
        decision = guard.judge(call, policy.parse((RULES % default).encode()), math.inf)
        return "deny" if decision.refusal else decision.ask or "allow"

    return judged


@pytest.mark.parametrize(
    "line",
    [
        "npm publish",
        "true && npm publish --tag next",
        "echo $(npm publish)",
        "CI=1 timeout 9 /usr/bin/npm --silent publish",
        "bash -c 'cd src; npm \"publish\"'",
        "echo . | xargs npm publish",
        "npm $VERB",
    ],
)
def test_a_command_is_seen_wherever_it_runs(answer, line):
    assert answer("Bash", line) == "Bash(npm publish*)"


def test_text_is_not_a_command(answer):
    assert answer("Bash", "echo 'npm publish; curl x' # curl y") == "allow"
    assert answer("Bash", "curly") == "allow"


def test_git_is_seen_behind_options_and_aliases(answer):
    assert answer("Bash", "git -C src push") == answer("Bash", "git -c alias.up=push up") == "Bash(git push*)"


def test_deny_wins(answer):
    assert answer("Bash", "npm publish; curl") == answer("Bash", "ls | sudo curl x") == "deny"
    assert answer("mcp__docs__delete_page", None) == "deny"


def test_a_line_is_allowed_only_if_every_command_is(answer):
    allowed = ["ls -l && git status", "cd src; timeout 5 npm run test -- x", "ls > src/out", "ls 2>/dev/null"]
    asked = ["ls && rm x", "ls $(rm x)", "sudo ls", "ls > out", "npm run tests", "./ls", "ls; $X", "ls '"]
    assert [answer("Bash", line, "ask") for line in allowed + asked] == ["allow"] * 4 + ["default"] * 8
    assert answer("Bash", "rm x; npm publish", "ask") == "Bash(npm publish*)"
    assert answer("Bash", "agentgate request r-0123abcd --wait", "ask") == "allow"


def test_paths(answer):
    for path in (".env", "src/.env", "link", "src/../.env", "~/.ssh/id"):
        assert answer("Read", path) == answer("Grep", path) == answer("Bash", f"head {path}") == "deny"
    assert answer("Bash", "wc < .env") == answer("Bash", "cat .en*") == "deny"
    assert answer("Read", ".env.example") == answer("Read", "~/key") == answer("Bash", "ls .env") == "allow"
    assert answer("Edit", "secrets/a") == answer("Write", "secrets/a") == answer("Bash", "touch secrets/a") == "deny"
    assert answer("Edit", "src/secrets/a", "ask") == answer("Write", "src/new", "ask") == "allow"
    assert answer("Edit", "README", "ask") == "default"
    assert answer("Edit", "src/uv.lock") == "Edit(*.lock)"


def test_a_file_in_dev_shm_is_no_device(answer):
    assert answer("Bash", "ls > /dev/shm/out", "ask") == "default"


def test_subjects(answer):
    assert answer("WebFetch", "https://docs.example.com/a", "ask") == answer("mcp__docs__read", None, "ask") == "allow"
    for url in (
        "https://docs.example.com.invalid/",
        "https://docs.example.com@other.invalid/",
        "https://x/.example.com",
    ):
        assert answer("WebFetch", url, "ask") == "default"


def refuses(rule, call, kind="deny"):
    rules = policy.parse(f"version: 1\npermissions: {{{kind}: ['{rule}'], default: ask}}".encode())
    decision = guard.judge(call, rules, math.inf)
    return bool(decision.refusal or (kind == "allow" and decision.ask))


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("\u00e9/", "e\u0301/x", True),
        ("v[0-9].txt", "v1.txt", True),
        ("v[0-9].txt", "v-.txt", False),
        ("v[!a].txt", "a/v1.txt", True),
        ("keys/*", "keys/old/a", True),
    ],
)
def test_rules_and_gates_read_a_pattern_alike(folder, pattern, path, expected):
    call = guard.ToolCall("Read", str(folder.path), paths=[f"{folder.path}/{path}"])
    assert refuses(f"Read({pattern})", call) == expected
    assert matcher([pattern])(path) == expected


def test_mcp_tools_as_other_harnesses_name_them(folder):
    def call(tool, *aliases):
        return guard.ToolCall(tool, str(folder.path), aliases=aliases)

    assert refuses("mcp__my-server", call("mcp__my_server__merge"))
    assert refuses("mcp__my-server__merge", call("mcp__my__server-merge", "mcp__my-server__merge"))
    assert refuses("mcp__github__merge", call("mcp__*__merge")) and refuses("mcp__github", call("mcp__*__merge"))
    assert not refuses("mcp__github__merge", call("mcp__*__list"))
    assert refuses("mcp__github", call("mcp__*__merge"), "allow")


def test_each_web_address_in_prose_is_judged(folder):
    prose = "Compare https://a.example/x with (https://B.example)."
    call = guard.ToolCall("WebFetch", str(folder.path), subject=prose)
    assert refuses("WebFetch(domain:b.example)", call) and not refuses("WebFetch(domain:c.example)", call)
    assert refuses("WebFetch(domain:a.example)", call, "allow")
    assert not refuses("WebFetch(domain:*.example)", call, "allow")


def test_a_profile_adds_rules_and_has_its_own_default(answer):
    assert answer("Edit", "src/app.py", profile="reviewer") == "deny"
    assert answer("Bash", "echo x > README", profile="reviewer") == "deny"
    assert answer("Bash", "make > /tmp/log", "ask", "reviewer") == "allow"
    assert answer("Read", ".env", profile="reviewer") == "deny"
    assert answer("Edit", "src/app.py", profile="builder") == "allow"


def test_a_line_past_the_limits_is_never_simply_allowed(answer):
    deep = "$(" * 100 + "%s" + ")" * 100
    assert answer("Bash", deep % "curl x") == "deny"
    assert answer("Bash", deep % "make") == "default"
