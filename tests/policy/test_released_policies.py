"""Policies that the first release accepted still open, whatever is refused when it is written today."""

import pytest

from agentgate_hooks.policy import patterns
from agentgate_hooks.policy.reader import compile_policy


def test_a_team_that_was_enrolled_as_a_login_does_not_stop_the_policy_from_loading():
    compiled = compile_policy(b"people: {core: {github: '@acme/core'}}", "policy")
    assert compiled["people"]["core"]["github"] == "acme/core"


@pytest.mark.parametrize(
    ("pattern", "matched", "other"),
    [
        ("key[[:digit:]].pem", "keys/key1.pem", "keys/keyd.pem"),
        ("app/[[...slug]]/*", "app/[[...slug]]/page.tsx", "app/s/page.tsx"),
        ("v[z-a]", "v[z-a]", "vz"),
        ("odd\\", "odd\\", "odd"),
    ],
)
def test_a_permission_rule_opens_whatever_its_path_holds(pattern, matched, other):
    known = compile_policy(f"permissions: {{deny: ['Read({pattern})']}}".encode(), "policy")["translations"]
    assert patterns.matches(pattern, matched, known)
    assert not patterns.matches(pattern, other, known)
