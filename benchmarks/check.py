"""`agentgate check` around `true`, with two edits and fifty untracked files."""

from benchmarks.measure import LARGE, SMALL, Command

CHECK = ["agentgate", "check", "--exit-code", "--", "true"]
TWO_FINGERPRINTS = """
for _ in 1 2; do
  cp -p .git/index "$0"; GIT_INDEX_FILE="$0" git add -A; GIT_INDEX_FILE="$0" git write-tree
done
"""


def work_in_progress(bench, files):
    path = bench.repository(files)
    bench.sh(
        r"""
        for name in $(git ls-files '*.c' | sed -n '7p;$p'); do echo '/* edit */' >> "$name"; done
        mkdir drafts; for n in $(seq 50); do seq "$n" 500 > "drafts/new$n.txt"; done
        """,
        path,
    )
    bench.settle(path)
    return path


def two_fingerprints(bench, path):
    return Command(["sh", "-ec", TWO_FINGERPRINTS, str(bench.folder / "scratch-index")], path)


def run(bench):
    path = work_in_progress(bench, SMALL)
    # pre-commit takes unstaged edits out and puts them back, which no other command here should have to follow.
    bench.sh(f"cp -a . {bench.folder}/pre-commit-copy", path)
    bench.settle(bench.folder / "pre-commit-copy")
    ours, peer = bench.time(Command(CHECK, path), bench.pre_commit(bench.folder / "pre-commit-copy"))
    bench.ratio("check, 5,000 files", ours, peer, "pre-commit run", most=0.7)
    bench.gits("check", Command(CHECK, path), most=14)

    path = work_in_progress(bench, LARGE)
    ours, peer = bench.time(Command(CHECK, path), two_fingerprints(bench, path), runs=9)
    bench.ratio("check, 80,000 files", ours, peer, "two scratch-index fingerprints", most=1.1)
    bench.figure("check, 80,000 files, peak memory", ours.megabytes, "MB", most=150)

    in_toto = bench.python_peer("in-toto==3.1.0", "in-toto-run")
    bench.sh("openssl genpkey -algorithm ed25519 -out in-toto.pem", bench.folder)
    options = ["--signing-key", str(bench.folder / "in-toto.pem"), "--metadata-directory", str(bench.folder)]
    hashing = Command([in_toto, "-n", "check", *options, "-m", ".", "-p", ".", "--", "true"], path)
    (peer,) = bench.time(hashing, runs=1, warm=0)
    bench.ratio("check, 80,000 files", ours, peer, "in-toto-run", most=1 / 30)
    _with_watcher(bench, path)


def _with_watcher(bench, path):
    clean = iter(bench.sh("git ls-files '*.h' '*.c' | sed -n '100,199p'", path).splitlines())

    def edit_a_clean_file():
        with open(path / next(clean), "a") as file:
            file.write("/* edit */\n")

    with bench.file_watcher(path) as variables:
        if not variables:
            return
        commands = Command(CHECK, path, env=variables), two_fingerprints(bench, path)._replace(env=variables)
        what, peer = "check, 80,000 files, watcher", "two scratch-index fingerprints"
        bench.ratio(what, *bench.time(*commands, runs=9), peer, most=0.6)
        bench.ratio(f"{what}, after an edit", *bench.time(*commands, runs=9, before=edit_a_clean_file), peer, most=0.6)
