"""The private C modules that keep a hook call fast. If one changes, the results stay right, and these tests fail."""

import hashlib
import json
import sys

from agentgate_hooks import fast_stdlib

VALUE = {"b": [1, 2.5, None, True], "a": 'é "\n\U0001f600'}


def test_the_results_are_the_standard_librarys():
    assert fast_stdlib.dumps(VALUE, sort_keys=True) == json.dumps(VALUE, separators=(",", ":"), sort_keys=True)
    assert fast_stdlib.loads(f" {json.dumps(VALUE)}\n") == VALUE
    assert fast_stdlib.sha256(b"a") == hashlib.sha256(b"a").hexdigest()


def test_no_slow_fallback_takes_over(folder):
    program = f"""if True:
        import sys; sys.path += {sys.path!r}
        from agentgate_hooks import fast_stdlib
        from agentgate_hooks.shell import syntax
        fast_stdlib.sha256(fast_stdlib.dumps(fast_stdlib.loads({json.dumps(VALUE)!r})).encode())
        fast_stdlib.hasher("sha1", b"", 0)
        print(*sys.modules)
    """
    loaded = {*folder.run(sys.executable, "-S", "-c", program).out.split()}
    assert "tree_sitter._binding" in loaded
    assert not loaded & {"json", "hashlib", "tree_sitter", "tree_sitter_bash"}
