"""Cheap tests on raw text, which decide whether the shell reader is needed at all."""

_LOSING = ("reset", "checkout", "restore", "switch", "clean", "stash", "branch", "rm", "push", "worktree")


def could_lose_work(text: str) -> bool:
    """Whether text could be a git command that loses work."""
    return "git" in text and any(word in text for word in _LOSING)
