"""A small harness: build, have the work checked, and try again with what the checker found.

    python harness.py CRITERIA BUILDER CHECKER

BUILDER and CHECKER are shell commands that read a prompt on standard input, such as `claude -p`.
"""

import subprocess
import sys
from pathlib import Path

import agentgate_hooks

TRIES = 3


def ask(agent: str, prompt: str) -> str:
    return subprocess.run(agent, shell=True, input=prompt, stdout=subprocess.PIPE, text=True, check=True).stdout


def main(criteria: str, builder: str, checker: str) -> int:
    wanted = Path(criteria).read_text(encoding="utf-8-sig")  # read once, so that the builder cannot move them
    findings = ""
    for _ in range(TRIES):
        ask(builder, f"Make this true:\n{wanted}\n{findings}")
        with agentgate_hooks.checking(".", "judge", criteria=wanted) as step:
            form = "Answer `pass` or `fail`, then `N. met` or `N. not met: why` for each. Change nothing."
            step.report(ask(checker, f"Check that this is true:\n{wanted}\n{form}"))
        result = step.result
        print(result.outcome, result.reason, *result.facts, result.next_step)
        if result.outcome != "fail":  # a void verdict is for a person to look at, not for another try
            break
        findings = "\n".join(f"{c.number}. {c.status}: {c.note}" for c in result.criteria if c.status != "met")
    return result.exit_code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
