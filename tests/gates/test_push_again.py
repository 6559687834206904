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
