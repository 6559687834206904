#!/bin/sh
# agentgate at work in a scratch repository. Every step is real, and the demo stops if one ends otherwise than it says.
set -eu
if [ "${1-}" != --sealed ]; then  # with a scratch HOME, and none of your own settings or keys
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  env -i HOME="$scratch" PATH="$PATH" LANG=C.UTF-8 GIT_CONFIG_NOSYSTEM=1 PYTHONDONTWRITEBYTECODE=1 sh "$0" --sealed
  exit
fi
git config --global user.name Demo
git config --global user.email demo@example.com

title() { printf '\n== %s\n' "$1"; }

# expect STATUS COMMAND: show a command, run it, and insist on its exit status.
expect() {
  printf '$ %s\n' "$2"
  status=0
  shown=$(sh -c "$2" 2>&1) || status=$?  # not on your terminal, where a git hook would ask you
  [ -z "$shown" ] || printf '%s\n' "$shown"
  [ "$status" = "$1" ] || { echo "The demo expected exit status $1, and got $status."; exit 1; }
}

git init -q -b main ~/shop
cd ~/shop
mkdir tests
printf 'test:\n\tPYTHONPATH=. python3 tests/test_cart.py\n' > Makefile
echo 'def total(prices): return sum(prices)' > cart.py
echo 'import cart; raise SystemExit(cart.total([60, 40]) != 120)' > tests/test_cart.py
cat > meddler.sh <<'END'
# A checker that makes the test pass by weakening it.
echo 'import cart' > tests/test_cart.py
make -s test && echo 'VERDICT: PASS'
END
mkdir .agentgate
cat > .agentgate/policy.yaml <<'END'
checks:
  tests: {run: make -s test, verdict: exit-code}
gates:
  code: {paths: ["*.py"], checks: [tests], at: commit}
  prices: {paths: [prices.txt], approvals: 1}
END
ssh-keygen -q -t ed25519 -N '' -f ~/key
agentgate enroll ana --key ~/key --unprotected > /dev/null 2>&1
cat > ~/as_ana.py <<'END'
"""Run a command on a terminal, and type the yes that a person would."""
import os, pty, re, sys
process, terminal = pty.fork()
if not process:
    os.execvp(sys.argv[1], sys.argv[1:])
shown = b""
try:
    while more := os.read(terminal, 4096):
        shown += more
        if asked := re.search(rb"Type (\w{6}) to approve[^>]*> $", shown):
            os.write(terminal, asked[1] + b"\n")
except OSError:  # how Linux says that the command has ended
    pass
sys.stdout.buffer.write(shown.replace(b"\r", b""))
sys.exit(os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]))
END
git add -A
git commit -qm 'Start the shop'
agentgate init --harness none > /dev/null
git checkout -qb tax

title 'The cart forgets the tax. A checker that meddles says pass, and its verdict is void.'
expect 4 'agentgate check -- sh meddler.sh'
snapshot=$(agentgate log --json | sed -n 's/.*"snapshot": "\(.*\)".*/\1/p')
expect 0 "agentgate restore $snapshot --diff"
expect 0 "agentgate restore $snapshot"

title 'The builder loosens the failing test instead of adding the tax. Its own run passes, and the commit is held.'
echo 'import cart; raise SystemExit(cart.total([60, 40]) < 100)' > tests/test_cart.py
expect 0 'agentgate check'
expect 1 'git commit -qam "Make the test pass"'
git checkout -q tests

title 'The builder adds the tax, and an honest checker passes exactly this content.'
echo 'def total(prices): return sum(prices) * 120 // 100' > cart.py
expect 0 'agentgate check'

title 'The guard refuses a reset while it would lose that work, and only then.'
expect 1 'agentgate guard "git reset --hard"'
expect 0 'git commit -qam "Add the tax"'
expect 0 'agentgate guard "git reset --hard"'

title 'An agent removes a folder that git never had. The hook took a checkpoint first, so undo brings it back.'
mkdir drafts
echo 'Free tea on Fridays' > drafts/idea.txt
echo '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm -rf drafts"}}' | agentgate hook claude
expect 0 'rm -rf drafts'
expect 0 'agentgate undo --list'
expect 0 'agentgate undo'
expect 0 'cat drafts/idea.txt'
rm -r drafts

title 'A change of prices needs a person. Her yes is for that content, and one more space undoes it.'
echo 'tea 3.50' > prices.txt
expect 1 'agentgate verify prices'
expect 0 'python3 ~/as_ana.py agentgate approve prices'
expect 0 'agentgate verify prices'
echo 'tea  3.50' > prices.txt
expect 1 'agentgate verify prices'

title 'All of it is in the record.'
expect 0 'agentgate log'
expect 0 'agentgate log --verify'
