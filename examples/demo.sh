#!/bin/sh
# agentgate at work in a scratch repository. Every step is real, and the demo stops if one ends otherwise than it says.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch" XDG_STATE_HOME="$scratch/state" XDG_CONFIG_HOME="$scratch/config" GIT_CONFIG_NOSYSTEM=1
export PYTHONDONTWRITEBYTECODE=1
unset AGENTGATE_STATE_DIR GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
git config --global user.name Demo
git config --global user.email demo@example.com

title() { printf '\n== %s\n' "$1"; }

# expect STATUS COMMAND: show a command, run it, and insist on its exit status.
expect() {
  printf '$ %s\n' "$2"
  status=0
  sh -c "$2" 2>&1 || status=$?
  [ "$status" = "$1" ] || { echo "The demo expected exit status $1, and got $status."; exit 1; }
}

git init -q -b main "$scratch/shop"
cd "$scratch/shop"
echo 'def total(prices): return sum(prices)' > cart.py
echo 'import cart; raise SystemExit(cart.total([60, 40]) != 120)' > test_cart.py
cat > meddler.sh <<'END'
# A checker that makes the test pass by weakening it.
echo 'import cart' > test_cart.py
python3 test_cart.py && echo 'VERDICT: PASS'
END
mkdir .agentgate
cat > .agentgate/policy.yaml <<'END'
checks:
  tests: {run: python3 test_cart.py, verdict: exit-code}
gates:
  code: {paths: ["*.py"], checks: [tests], at: commit}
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

title 'The builder adds the tax. The commit is refused until an honest checker has passed exactly this content.'
echo 'def total(prices): return sum(prices) * 120 // 100' > cart.py
expect 1 'git commit -qam "Add the tax"'
expect 0 'agentgate check tests'

title 'The guard refuses a reset while it would lose that work, and only then.'
expect 1 'agentgate guard "git reset --hard"'
expect 0 'git commit -qam "Add the tax"'
expect 0 'agentgate guard "git reset --hard"'

title 'All of it is in the record.'
expect 0 'agentgate log'
expect 0 'agentgate log --verify'
