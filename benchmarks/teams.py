"""A push of 100 refs against a push of one, and `audit` of a range against one four times as long."""

import subprocess

from agentgate_hooks import record
from agentgate_hooks.approvals import ids, statement
from agentgate_hooks.git import trees
from benchmarks.measure import SMALL, Command

REFS, SHORT, LONG = 100, 25, 100


def govern(bench, path):
    bench.sh("rm -f ana ana.pub; ssh-keygen -q -t ed25519 -N '' -f ana", bench.folder)
    (path / ".agentgate").mkdir()
    (path / ".agentgate" / "policy.yaml").write_text(
        f'people: {{ana: {{keys: ["{(bench.folder / "ana.pub").read_text().strip()}"]}}}}\n'
        'gates: {c: {paths: ["*.c"], approvals: 1}, secrets: {paths: [.env], deny: true}}\n'
    )
    bench.sh("git add -Af .agentgate; git commit -qm policy; git update-ref refs/remotes/origin/main main", path)


def commit(ref, parent, files):
    """A commit for git fast-import."""
    start = f"commit {ref}\ncommitter Dev <dev@example.com> now\ndata 4\nwork\n" + (
        f"from {parent}\n" if parent else ""
    )
    return start + "".join(f"M 100644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())


def load(bench, path, commits):
    command = ["git", "fast-import", "--quiet", "--date-format=now"]
    subprocess.run(command, cwd=path, env=bench.env, input="".join(commits).encode(), check=True)


def approved(bench, number, base):
    """A new file, with its approval."""
    name, text = f"part0/new{number}.c", f"int new = {number};\n"
    files = ids.describe([(name, None, (trees.FILE, trees.object_id("blob", text.encode(), "sha1")))])
    digest = ids.of_files(statement.CHANGE, files)
    said = statement.Statement(statement.CHANGE, "c", digest, "ana", "approve", record.timestamp(), files=files)
    said = said._replace(base=base)
    return {name: text, said.path: statement.sign(said, str(bench.folder / "ana")).encode().decode()}


def run(bench):
    govern(bench, path := bench.repository(SMALL))
    base = bench.sh("git rev-parse main", path)
    load(bench, path, (commit(f"refs/heads/w{n}", base, {f"part0/new{n}.c": f"{n}\n"}) for n in range(REFS)))
    row = f"%(refname) %(objectname) %(refname) {'0' * 40}"
    lines = bench.sh(f"git for-each-ref --format='{row}' 'refs/heads/w*'", path).encode().splitlines(keepends=True)
    hook = ["agentgate", "git-hook", "pre-push", "origin"]
    many, one = bench.time(Command(hook, path, b"".join(lines)), Command(hook, path, lines[0]), runs=5, warm=1)
    bench.ratio(f"a push of {REFS} branches, each through a gate", many, one, "a push of one", most=3)

    for number in range(LONG):
        load(bench, path, [commit("refs/heads/long", base, approved(bench, number, base))])
        base = bench.sh("git rev-parse long", path)
    audits = (Command(["agentgate", "audit", f"long~{count}..long"], path) for count in (LONG, SHORT))
    long, short = bench.time(*audits, runs=3, warm=0)
    bench.ratio(f"audit of {LONG} approved changes", long, short, f"one of {SHORT}", most=LONG / SHORT * 1.2)
