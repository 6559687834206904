"""The step that a refused push gives leads to a push that works."""

import re

from tests.cart import BUG, LOOSEN
from tests.gates.test_unsigned import say


def test_a_hook_that_reformats_the_approval_leaves_nothing_staged(cart):
    cart.publish(hooks=True).sh(f"{BUG}; {LOOSEN}; git commit -qnam fix")
    step = re.search(r"git add .*", say(cart, "git push -q origin HEAD:main").out)[0]
    cart.write(".git/hooks/pre-commit", "#!/bin/sh\necho >> $(ls .agentgate/evidence/*); git add .agentgate\n")
    cart.sh(f"chmod +x .git/hooks/pre-commit; {step}")
    assert cart.sh("git status --short; git diff origin/main") == ""


def test_an_agent_that_is_only_behind_is_told_to_fetch_and_still_cannot_force(cart):
    cart.publish(hooks=True).sh("""
        git clone -q ../origin.git ../other; git -C ../other commit -q --allow-empty -m theirs; git -C ../other push -q
        git commit -qn --allow-empty -m mine
    """)
    refused = cart.attempt("CLAUDE_CODE_CHILD_SESSION=1 git push -q origin HEAD:main").out
    assert "force" not in refused
    cart.sh(re.search(r"git fetch .*", refused)[0])
    assert "rewrite the history" in cart.attempt("CLAUDE_CODE_CHILD_SESSION=1 git push -qf origin HEAD:main").out
