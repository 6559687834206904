"""The command line: it parses arguments, calls the layers below, and prints."""

import gc
import os
import sys


def main() -> None:
    if sys.platform == "win32":  # before the imports that would fail there
        sys.exit("error: agentgate needs Linux or macOS. On Windows, install it and run your agent inside WSL.")
    gc.set_threshold(200_000)  # imports make many objects and no garbage; `ci` loads the most
    # A harness reads click's exit 2 as "block", and click costs more to import than a whole hook call may.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from agentgate_hooks.harness import serve

        serve(sys.argv[2:])
    elif sys.argv[1:] == ["check"] and (line := _remembered_answer()):
        print(line)
        _leave(0)
    else:
        status_scan = _early_scan(sys.argv[1:])
        from agentgate_hooks.cli.app import run

        _leave(run(sys.argv[1:], status_scan))


def _remembered_answer() -> str | None:
    from agentgate_hooks.cli import nothing_to_run

    return nothing_to_run.recall()


def _early_scan(arguments: list[str]) -> object:
    """Start git's scan for `verify`, so that it runs during the imports. On a large tree it takes most of the time."""
    if arguments[:1] != ["verify"] or any(word.startswith(("--staged", "--head", "--help")) for word in arguments):
        return None
    from agentgate_hooks.git.index import Index
    from agentgate_hooks.git.repo import require
    from agentgate_hooks.git.status import StatusScan
    from agentgate_hooks.messages import Problem

    try:
        return StatusScan(Index.of(require())).start()
    except (Problem, OSError):  # the command meets it again, and reports it
        return None


def _leave(code: int) -> None:
    """Exit without Python's clean-up, which costs as much as several git calls. Every file is already closed."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (OSError, AttributeError):  # the reader went away, or the stream was never open
        pass
    os._exit(code)
