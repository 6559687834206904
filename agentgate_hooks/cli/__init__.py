"""Arguments in, screens out."""

import sys


def main() -> None:
    # A harness reads click's exit 2 as "block", and click costs more to import than a whole hook call may.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from agentgate_hooks.harness import serve

        serve(sys.argv[2:])
    else:
        from agentgate_hooks.cli.app import run

        sys.exit(run(sys.argv[1:]))
