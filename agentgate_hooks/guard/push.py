"""The push rules, shared by the guard and the native pre-push hook."""

from __future__ import annotations

from agentgate_hooks.messages import FAIL, Problem


def refusal(remote_ref: str, *, deletes: bool, rewrites: bool, base: str | None, leased: bool = True) -> Problem | None:
    """Why one update of a remote ref is refused, if it is. `base` is the base's branch name, such as `main`.

    A pre-push hook cannot see whether a lease was given, so it leaves `leased` alone and protects the base only.
    """
    branch = remote_ref.removeprefix("refs/heads/")
    is_base = base is not None and remote_ref == f"refs/heads/{base}"
    if is_base and deletes:
        return Problem(f"This push would delete {branch}, the base branch.", (), "Leave it out of the push.", FAIL)
    if is_base and rewrites:
        return Problem(
            f"This push could rewrite the history of {branch}, the base branch.",
            (),
            "Push without force, or push to another branch. To undo a commit there, use `git revert`.",
            FAIL,
        )
    if rewrites and not deletes and not leased:
        return Problem(
            f"A plain force push could overwrite other people's commits on {branch}.",
            (),
            "Use --force-with-lease in place of --force or a leading +.",
            FAIL,
        )
    return None
