"""Which shell a line is read as. The hook is not told whether bash or zsh will run it."""


class Dialect:
    """The reader asks `is_zsh` only where the two shells differ, so a line for which it never asks has one meaning."""

    def __init__(self, *, zsh: bool) -> None:
        self._zsh = zsh
        self.mattered = False

    def is_zsh(self) -> bool:
        self.mattered = True
        return self._zsh
