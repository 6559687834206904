"""Coverage-guided fuzzing of the readers: `make fuzz`, or `python -m tests.fuzz READER [libFuzzer options]`.

A reader may refuse its input, but only with its own error. What this finds belongs in that reader's tests.
"""

import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["agentgate_hooks"]):
    from agentgate_hooks.approvals import references, statement
    from agentgate_hooks.checks import criteria, verdict, verdict_parser  # noqa: F401
    from agentgate_hooks.guard import prefilter
    from agentgate_hooks.guard.git_args.reader import GitReader
    from agentgate_hooks.install import harnesses, json_text
    from agentgate_hooks.messages import Problem
    from agentgate_hooks.policy.reader import compile_policy
    from agentgate_hooks.shell import executed, read_only

FOLDER = tempfile.TemporaryDirectory()


def read_verdict(data):
    said = verdict_parser.parse(data, ["one", "two"])
    assert said.outcome != "pass" or [answer.status for answer in said.criteria] == ["met", "met"]


def read_criteria(data):
    with suppress(Problem):
        found = criteria.parse(data, "criteria")
        assert len(criteria.parse(criteria.numbered(found).encode(), "again")) == len(found)


def read_shell(data):
    prefilter.could_lose_work(text := os.fsdecode(data))
    read_only.only_reads(text)
    executed.executed_files(text, with_prompts=True)
    with suppress(Problem):
        list(GitReader.readings(text, FOLDER.name, time.monotonic() + 2))


def read_evidence(data):
    try:
        signed = statement.parse(data)
    except ValueError:
        return
    assert statement.parse(signed.encode()).statement.canonical() == signed.statement.canonical()


def read_references(data):
    for name in ("a.html", "a.css", "a.md", "a.js"):
        references.find(name, data)


def read_settings(data):
    with suppress(json_text.Unreadable):
        json_text.parse(data.decode(errors="replace"))
        added = harnesses.with_hooks(data.decode(errors="replace"), harnesses.ALL[0])
        try:
            json_text.parse(added)
            json_text.parse(harnesses.without_hooks(added, harnesses.ALL[0]) or "{}")
        except json_text.Unreadable as error:
            raise AssertionError("the edit broke the file") from error


def read_policy(data):
    with suppress(Problem):
        compile_policy(data, "policy")


def signed_file():
    os.system(f"ssh-keygen -q -t ed25519 -N '' -f {FOLDER.name}/key")
    said = statement.Statement("change", "gate", "a" * 64, "ana", "approve", "2030-01-01T00:00:00Z", files={"a": "b"})
    return statement.sign(said, f"{FOLDER.name}/key").encode().decode()


SEEDS = {
    "verdict": [
        "**Verdict:** PASS\n1. met: a\n| 2 | b | could not check |\n### 2. x\nStatus: not met",
        json.dumps({"verdict": "pass", "criteria": [{"number": 1, "status": "met"}, "met"], "result": "pass\n1. met"}),
    ],
    "criteria": ["# C\n\n1. a\n   b\n2) c\n```\n3. d\n```\n"],
    "shell": [
        'cd a && F=x; for f in *.py $(ls); do git -C "$d" checkout -- ${f:-y} 2>/dev/null; done | xargs -0 git rm',
        "cat <<EOF > s.sh\n`git reset --hard`\nEOF\nf() { eval 'git clean -f'; }; if x; then bash -c f; fi",
        "python3 -c \"os.system('git stash drop')\"; find . -exec git restore {} \\; ;"
        " case $a in b) env A=1 git st;; esac",
        "a=(1 2); printf '%s\\n' $'\\x41' {a,b} ~ $((1+2)) <(git log) | while read -r x; do sudo git push -f; done &",
    ],
    "references": [
        '<base href="x/"><img srcset="a 1x, b 2x"><style>@import "c"; a{b:url(d)}</style><iframe srcdoc="<a href=e>">',
        '<script type="importmap">{"imports":{"a":"./b"}}</script>\n[a](<b c>) ![d][e]\n[e]: f\nimport x from "./g"',
    ],
    "settings": ['{\n // c\n "a": [1, {"b": null}], "hooks": {"Stop": [/* d */ {"hooks": []} // e\n]}\n}'],
    "policy": [
        "checks:\n  a: &a {run: x, timeout: 1h}\n  b: {<<: *a}\ngates:\n  g: {paths: ['[a-z]*/**'], checks: [a]}\n"
    ],
}

if __name__ == "__main__":
    reader, *options = sys.argv[1:]
    corpus = Path(FOLDER.name, "corpus")
    corpus.mkdir()
    for at, seed in enumerate(SEEDS.get(reader) or [signed_file()]):
        (corpus / str(at)).write_text(seed)
    atheris.Setup([sys.argv[0], str(corpus), *options], globals()[f"read_{reader}"])
    atheris.Fuzz()
