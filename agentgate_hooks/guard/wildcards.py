"""Match `*` without compiling anything: a hook call may try hundreds of patterns once."""


def starred(pattern: str, text: str) -> bool:
    """Return whether text fits a pattern in which only `*` is special."""
    first, *rest = pattern.split("*")
    if not rest or not text.startswith(first):
        return pattern == text
    at = len(first)
    for piece in rest[:-1]:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return text.endswith(rest[-1], at)
