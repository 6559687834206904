"""The git hooks that agentgate installs. Any hook call may load this file, so it imports nothing."""

GIT_HOOKS = ("pre-commit", "pre-merge-commit", "commit-msg", "pre-push")
BEGIN, END = "# >>> agentgate", "# <<< agentgate"
"""The lines around agentgate's part of a hook."""
