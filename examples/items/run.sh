#!/bin/sh
# Two items in a new repository: one earns done on its second try, and one goes to a person.
# Usage: sh run.sh [NEW FOLDER]. All that it makes stays in that folder.
set -eu
example=$(cd "$(dirname "$0")" && pwd)
folder=${1:-$(mktemp -d)}
mkdir -p "$folder"
cd "$folder"
export XDG_DATA_HOME="$PWD/data" XDG_STATE_HOME="$PWD/state"
mkdir shop shop/.agentgate
cd shop

cp -R "$example/agents" .
cp "$example/policy.yaml" .agentgate/
echo 'sum=0; for price in "$@"; do sum=$((sum + price)); done; echo $sum' > total.sh
echo '[ "$(sh total.sh 100 100)" -ge 200 ]' > test.sh
git init -q -b main
git add -A
git -c user.name=Example -c user.email=example@example.com commit -q --no-gpg-sign -m 'A small shop'

agentgate item add 'Add tax to the total'
agentgate item add 'Show prices in other currencies'
agentgate run || [ $? = 1 ] # 1: an item needs a person
echo
agentgate item list
agentgate log --format html > ../report.html
echo "The work is on the branch agentgate/1 in $PWD, and the report is $(dirname "$PWD")/report.html"
