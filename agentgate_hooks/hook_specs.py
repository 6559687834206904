"""The git hooks that agentgate installs. Any hook call may load this file, so it imports nothing."""

GIT_HOOKS = ("pre-commit", "pre-merge-commit", "commit-msg", "pre-push")
BEGIN, END = "# >>> agentgate", "# <<< agentgate"
"""The lines around agentgate's part of a hook."""
SKIPPING_VARIABLES = ("SKIP", "PREK_SKIP", "HUSKY", "HUSKY_SKIP_HOOKS", "LEFTHOOK", "GIT_CONFIG_GLOBAL", "PATH")
"""A git command for which one of these is set may not run the hooks."""
PROBE_SESSION = "agentgate-doctor"
"""The session of the made-up tool call with which `doctor` tests a harness's hook."""

PROJECT, USER, PLUGIN = "project", "user", "plugin"
"""Scopes: whose settings hold a harness's hook."""
SCOPE_VARIABLE = "AGENTGATE_HOOK_SCOPE"
"""The hook's command sets it, unless the scope is the project."""
