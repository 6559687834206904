import json
import sys

import jsonschema
import pytest
import yaml

from agentgate_hooks import policy
from agentgate_hooks.messages import Problem
from agentgate_hooks.policy.patterns import matcher
from agentgate_hooks.policy.schema import POLICY
from tests.project import CHECKOUT

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIB"
FULL = f"""\
version: 1
mode: attended
people:
  ana: {{keys: ["{KEY} ana@laptop"], github: ana-gh, email: ana@example.com}}
  bo: {{github: bo-gh}}
agents:
  reviewer: {{keys: ["{KEY}x"]}}
checks:
  tests: {{run: pytest -q, verdict: exit-code, may_change: [uv.lock]}}
  review:
    run: ./review.sh
    criteria: ./docs/criteria.md
    timeout: 1h30m
gates:
  code: {{paths: ["**"], checks: [tests, review], except_authors: ["dependabot[bot]"]}}
  payments: {{paths: [src/pay/], approvals: 2, from: [ana, bo], at: push}}
  render: {{inputs: [film/index.html], approvals: 1}}
guard: {{shared_tree: true}}
permissions:
  ask: ["Bash(npm publish*)"]
  profiles: {{reviewer: {{deny: [Write, Edit]}}}}
items: {{build: ./build.sh, tries: 2, budget: 2.5}}
"""


def test_values_and_defaults():
    rules = policy.parse(FULL.encode())
    review, payments = rules.checks["review"], rules.gates["payments"]
    assert (review.timeout, review.criteria, review.verdict) == (5400, "docs/criteria.md", "text")
    assert (payments.approvers, payments.expires, rules.gates["render"].expires) == (["ana", "bo"], 604800, 14400)
    assert (rules.people["ana"].keys, rules.permissions.profiles["reviewer"].deny) == ([KEY], ["Write", "Edit"])
    assert (rules.guard.refuse, rules.record.required, rules.items.budget) == ("on-loss", True, 2.5)


@pytest.mark.parametrize(
    "saved",
    [
        FULL.replace("\n", "\r\n").encode("utf-8-sig"),
        FULL.encode("utf-16"),
        f"---\n\n# about\n{FULL}\n\n".encode(),
        FULL.replace("attended", "Attended").replace("true", "TRUE").replace("checks:", "Checks:").encode(),
        FULL.replace("[src/pay/]", "src/pay/")
        .replace("[ana, bo]", "[Ana, BO]")
        .replace("tries: 2", 'tries: "2"')
        .encode(),
    ],
)
def test_a_policy_as_people_save_it_reads_the_same(saved):
    assert policy.parse(saved) == policy.parse(FULL.encode())


def test_the_key_decides_the_type():
    rules = policy.parse(b"people: {no: {github: 0123}}\nchecks:\n  a: &a {run: true}\n  b: {<<: *a, waivable: yes}")
    assert (rules.people["no"].github, rules.checks["b"].run, rules.checks["b"].waivable) == ("0123", "true", True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mode: ordinary\nchekcs: {}", "line 2: unknown key `chekcs`. The nearest valid name is `checks`"),
        ("checks:\n  a:\n    run: x\n    run: y", "line 4: `checks.a.run` is repeated; it is also on line 3"),
        ("checks:\n  a: {run: x, external: true}", "line 2: `checks.a` needs exactly one"),
        ("checks:\n  a:\n    run: x\n    timeout: 30", "line 4: `checks.a.timeout` must be a duration"),
        ("checks:\n  a:\n    run:", "line 3: `checks.a.run` has no value"),
        ("checks: {a: {run: x, criteria: ../c.md}}", "inside the project"),
        ("checks: {tests: {run: x}}\ngates:\n  g:\n    paths: [a]\n    checks: [test]", "line 5: .*`test`.*`tests`"),
        ("gates: {g: {paths: []}}", "at least one entry"),
        ("gates: {g: {paths: ['src\\pay']}}", "separate folders with /"),
        ("gates: {g: {paths: ['*.{js,ts}']}}", "no file would match"),
        ("gates:\n  g:\n    paths: [*.pem]", "line 3: .*in quotes"),
        ("gates:\n  g:\n    paths:\n      - !docs/\n", "in quotes"),
        ("gates: {g: {paths: [a], approvals: -1}}", "whole number from 0"),
        ("gates: {policy: {paths: [a]}}", "built-in"),
        ("gates: {../g: {paths: [a]}}", "the name `../g`"),
        ("people: {a: {}}\ngates: {g: {paths: [a], approvals: 2, from: [a, a]}}", "fewer people"),
        (f"people: {{a: {{keys: [{KEY}]}}}}\nagents: {{b: {{keys: [{KEY} other]}}}}", "same key as `people.a`"),
        ("people: {a: {github: X}, b: {github: '@x'}}", "same GitHub login"),
        ("version: 2", "`version` must be 1"),
        ("guard:\n\trefuse: always", "line 2: .*not tabs"),
        ("# a\xa0b\ngates: {g: {paths: [a\xa0b]}}", "line 2: holds a no-break space"),
        ("gates: {g: {paths: ['v[[:digit:]]']}}", "write a range"),
        ("- a", "must be a mapping"),
        ("mode: ordinary\n---\nmode: attended", "line 2"),
        ("mode: ordinary\n# caf\udce9", "line 2: not UTF-8"),
        ("checks: &a {<<: *a}", "must be a mapping"),
        ("a: " + "[" * 100_000, "nest"),
        ("#" * 2**20 + "#", "larger than 1 MB"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_errors_name_the_line_and_the_key(text, words):
    with pytest.raises(Problem, match=words):
        policy.parse(text.encode(errors="surrogateescape"))


def test_an_unchanged_policy_loads_without_yaml_and_a_changed_one_is_read_again(repo):
    script = "from agentgate_hooks import policy, state; from agentgate_hooks.git.location import locate; import sys\n"
    script += "print(policy.load(state.State(locate('.'))).mode, 'yaml' in sys.modules)"
    answers = []
    for text in ("mode: attended", "mode: attended", "mode: ordinary"):
        repo.policy(text, commit=False)
        answers.append(repo.run(sys.executable, "-c", script).out.strip())
    assert answers == ["attended True", "attended False", "ordinary True"]


def test_the_published_schema_is_the_definition():
    assert json.loads((CHECKOUT / "docs/policy.schema.json").read_text()) == POLICY, "run `make schema`"
    jsonschema.validate(yaml.safe_load(FULL), POLICY)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"checks": {"a": {"rnu": "x"}}}, POLICY)


@pytest.mark.parametrize(
    ("pattern", "path"),
    [("src/pay/", "src/pay/a\nb"), ("*.pem", "a\nb/c.pem"), ("./src", "src/a"), ("é/", "e\u0301/x")],
)
def test_no_spelling_of_a_name_dodges_a_pattern(pattern, path):
    assert (matcher([pattern])(path), matcher([pattern])("other")) == (True, False)
