"""The limits of checkpoints."""


class Checkpoints:
    enabled: bool = True
    keep: float = 7 * 24 * 3600
    max_size: int = 2 * 2**30
