"""Coverage-guided fuzzing of the readers: `make fuzz`, or `python -m tests.fuzz READER [libFuzzer options]`.

With no reader it lists them. Each is a function `read_NAME`, with its first inputs in SEEDS.
A reader may refuse its input, but only with its own error. What this finds belongs in that reader's tests.
"""

import base64
import json
import os
import sys
import tempfile
import time
import zlib
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["agentgate_hooks"]):
    from agentgate_hooks import harness_specs, state
    from agentgate_hooks.approvals import references, statement
    from agentgate_hooks.checks import agent_run, clients, criteria, results, terminal_text, verdict_parser
    from agentgate_hooks.ci import handover
    from agentgate_hooks.git.location import locate
    from agentgate_hooks.guard import prefilter
    from agentgate_hooks.guard.git_args.reader import GitReader
    from agentgate_hooks.harness import adapters, events
    from agentgate_hooks.install import harnesses, json_text
    from agentgate_hooks.messages import Problem
    from agentgate_hooks.policy.codeowners import CodeOwners
    from agentgate_hooks.policy.reader import compile_policy
    from agentgate_hooks.shell import executed, read_only
    from agentgate_hooks.store.checkpoints import journal
    from agentgate_hooks.suites import definition, reports, runners, settings, source

from tests.checks import test_clients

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


def read_codeowners(data):
    owners = CodeOwners(data.decode(errors="replace"))
    for path in ("a", "docs/a b.md", "src/" + "a/" * 30 + "a" * 30 + ".py"):
        assert all("@" in owner for owner in owners.of(path))


def read_reports(data):
    run = reports.Run(terminal_text.visible(os.fsdecode(data)), FOLDER.name, 0)
    Path(FOLDER.name, "junit.xml").write_bytes(data)
    for report in (reports.junit(run, ["junit.xml"]), *(runner.read(run) for runner in runners.RUNNERS)):
        assert report is None or min(report.passed, report.failed) >= 0


def read_definition(data):
    """The data is each file that defines a test command."""
    text = os.fsdecode(data)
    for run in ("make test", "just", "npm test", "tox", "sh test.sh"):
        found = definition.Definition(run, "", lambda path: None if "/" in path else text, ["a/b"])
        found.runners()
        found.test_endings()


def read_manifests(data):
    """The first half is a file's earlier version, and the whole is its new one."""
    new = os.fsdecode(data)
    old = new[: len(new) // 2]
    shared = [settings.shared_file(name, ["test"]) for name in ("package.json", "setup.cfg", "pom.xml", "build.gradle")]
    for file in (*shared, *map(settings.inline_tests, ("a.py", "a.rs", "a.js"))):
        file.testing_part(file.put_back(old, new))
    settings.cargo_selection(new)
    source.tests_in(new)


def read_stream(data):
    for name in clients.BY_NAME:
        run = agent_run.AgentRun(results.RunMethod("agent", name))
        run.read_stdout(data)
        assert run.weigh(0, []).outcome != "pass" or (run.client.finished and run.client.looked)


def read_event(data):
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return
    for name in harness_specs.BY_NAME if isinstance(payload, dict) else ():
        with suppress(Problem):
            adapter = adapters.load(name).detect(payload)
            event = adapter.read(payload, name, "")
            adapter.shell_result(event)
            adapter.subagent_result(event)
            json.loads(adapter.render(event, events.Reply(Problem("No."))) or "{}")


def read_handover(data):
    for text in (os.fsdecode(data), base64.b64encode(zlib.compress(data)).decode()):
        with suppress(Problem):
            for result in handover._unpack(text).values():
                handover.is_settled_pass(result)


def read_journal(data):
    """The data is the log of changes, which a killed process may have left in any state."""
    log = journal.Journal(state.State(locate(FOLDER.name)))
    segment = log.trusted[0].holder(journal.locations.CHECKPOINTS, f"{log.name}1")
    state.write(segment.file(journal._LOG), data)
    assert len(list(log.changes())) <= data.count(b"\n")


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
    "codeowners": ["# c\n* @a\n/docs/*.md @org/team a@b.c # d\nsrc/**/a\\ b/ @e\n"],
    "reports": [
        "== test session starts ==\n.F [100%]\n___ a ___\nFAILED a.py::b - c\n== 1 failed, 1 passed in 0.1s ==\n",
        "FAIL: a (b)\nRan 2 tests in 1s\n\nFAILED (failures=1)\nok 1 - a.js\n# pass 1\n# fail 0\n# cancelled 0\n",
        "Test Suites: 1 total\nTests: 1 passed, 1 total\nTest Files  1 failed\n Tests  1 passed\n  1 passing (1ms)\n",
        "--- PASS: a\nok  \tb/c\nrunning 1 test\ntest result: ok. 1 passed\n2 examples, 1 failure, 1 pending\n",
        '<testsuite><testcase name="a"><failure/></testcase><testcase/></testsuite>',
    ],
    "definition": [
        "include b\nA := pytest\ntest: a $(A)\n\t@$(A) -q; $(MAKE) -C $$d a\na:; npm run b -- c\n",
        json.dumps({"scripts": {"test": "run-s a:* && yarn jest", "pretest": "npm test -ws", "a:b": "sh test.sh"}}),
        "[testenv]\ncommands =\n  {envpython} -m pytest {posargs}\n",
        '#!/bin/sh\ncd "$(dirname "$0")"; for d in a b; do env A=1 uv run go test; done\n',
    ],
    "manifests": [
        '[tool.pytest]\na = """b"""\n[lib]\ntest = false\nmembers = ["a"]\n',
        json.dumps({"jest": {}, "scripts": {"test": "a"}}),
        "<plugin>maven-surefire-plugin</plugin><skipTests>a</skipTests>\ntest {\n}\n#[cfg(test)]\nmod a {\n}\n",
        'def test_a():\n    """>>> a"""\n@b\ndef test_c():\n    it("d")\n',
    ],
    "stream": ["\n".join(map(json.dumps, getattr(test_clients, name)("", True))) for name in clients.BY_NAME],
    "event": [
        json.dumps({"hook_event_name": name, "tool_name": tool, "tool_input": given, "tool_response": {"stdout": "a"}})
        for name in ("PreToolUse", "PostToolUse", "BeforeTool")
        for tool, given in {
            "Bash": {"command": "a"},
            "Edit": {"file_path": "a"},
            "apply_patch": "*** Add File: a",
        }.items()
    ],
    "handover": [json.dumps({"a": results.Result("a", "pass", "", "b", results.RunMethod("run"), "").to_json()})],
    "journal": ["\n" + json.dumps({"call": vars(journal.Call("Bash")), "heads": ["a"], "files": {"a": [None, None]}})],
    "policy": [
        "checks:\n  a: &a {run: x, timeout: 1h}\n  b: {<<: *a}\ngates:\n  g: {paths: ['[a-z]*/**'], checks: [a]}\n"
    ],
}

if __name__ == "__main__":
    if not sys.argv[1:]:
        functions = [name for name, value in globals().items() if callable(value)]
        print(*(name.removeprefix("read_") for name in functions if name.startswith("read_")))
        sys.exit()
    reader, *options = sys.argv[1:]
    os.environ["HOME"] = os.environ["XDG_STATE_HOME"] = FOLDER.name
    corpus = Path(FOLDER.name, "corpus")
    corpus.mkdir()
    for at, seed in enumerate(SEEDS.get(reader) or [signed_file()]):
        (corpus / str(at)).write_text(seed)
    atheris.Setup([sys.argv[0], str(corpus), *options], globals()[f"read_{reader}"])
    atheris.Fuzz()
