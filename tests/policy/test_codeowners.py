import pytest

from agentgate_hooks import policy
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy.codeowners import CodeOwners


@pytest.mark.parametrize(
    ("pattern", "owned", "not_owned"),
    [
        ("*", ["a", "b/c.js", "new\nline"], []),
        ("*.js", ["a.js", "b/c.js"], ["a.JS", "a.json"]),
        ("/build/logs/", ["build/logs/a", "build/logs/b/c"], ["x/build/logs/a", "build/logs"]),
        ("docs/*", ["docs/a.md"], ["docs/deep/a.md", "x/docs/a.md"]),
        ("apps/", ["apps/a", "x/apps/b/c"], ["apps", "myapps/a"]),
        ("**/logs", ["logs/a", "deeply/nested/logs/b/c"], ["catalogs/a"]),
        ("/apps/github", ["apps/github", "apps/github/a"], ["apps/github2"]),
        (r"my\ files/", ["my files/a"], ["my/a"]),
        (r"app/\[id\]/", ["app/[id]/page"], ["app/i/page"]),
        ("c#/", ["c#/a"], ["c/a"]),
        ("caf\u00e9/", ["cafe\u0301/a"], ["cafe/a"]),
    ],
)
def test_patterns(pattern, owned, not_owned):
    owners = CodeOwners(f"{pattern} @ana")
    assert [path for path in (*owned, *not_owned) if owners.of(path)] == owned


def test_the_last_match_wins_even_without_owners():
    owners = CodeOwners("# all\r*\t@Acme/All\r\n\r\n/apps/ @ana Bo@example.com # or @cy\r\n/apps/free\r\n")
    assert owners.of("README") == ("@acme/all",)
    assert owners.of("apps/a") == ("@ana", "bo@example.com")
    assert (owners.of("apps/free/a"), owners.skipped) == ((), [])


@pytest.mark.parametrize(
    "line", ["!a.c @bo", "*.[ch] @bo", r"\#a.c @bo", "a.c bo", "a.c @bo, @cy", "[Docs] @bo", "a\\"]
)
def test_a_line_that_github_skips_is_skipped(line):
    owners = CodeOwners(f"* @ana\n{line}\n")
    assert (owners.of("a.c"), owners.of("#a.c"), owners.skipped) == (("@ana",), ("@ana",), [2])


def parse(gate, more="people: {ana: {}, bo: {}}\ngroups: {pay: [Ana, bo]}"):
    return policy.parse(f"{more}\ngates:\n  g: {{paths: [a], {gate}}}".encode())


def test_from_spells_out_groups():
    gate = parse('approvals: 2, from: [PAY, ana, "@Acme/Security", codeowners]').gates["g"]
    assert gate.approvers == ["ana", "bo", "@acme/security", "code owners"]


def test_a_person_called_codeowners_is_still_a_person():
    assert parse("from: codeowners", "people: {codeowners: {}}").gates["g"].approvers == ["codeowners"]


@pytest.mark.parametrize(
    ("gate", "complaint"),
    [
        ("approvals: 3, from: [pay, ana]", "fewer people"),
        ("from: [pai]", "nearest valid name is `pay`"),
        ('from: ["@ana"]', "Write a team as"),
        ("from: [@acme/a]", "in quotes"),
        ('approvals: 1, at: push, from: "@acme/a"', "only CI can read"),
    ],
)
def test_mistakes_are_named(gate, complaint):
    with pytest.raises(Problem, match=complaint):
        parse(gate)
