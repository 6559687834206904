#!/bin/sh
# A small harness: build, have the work checked, and try again with what the checker said.
#
#     sh harness.sh CRITERIA BUILDER CHECKER
#
# BUILDER and CHECKER are shell commands that read a prompt on standard input, such as `claude -p`.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$1" "$scratch/criteria"  # once, so that the builder cannot move them
: > "$scratch/verdict"

for _ in 1 2 3; do
  { echo 'Make this true:'; cat "$scratch/criteria" "$scratch/verdict"; } | sh -c "$2"
  token=$(agentgate begin judge --criteria "$scratch/criteria")
  {
    echo 'Check that this is true:'
    cat "$scratch/criteria"
    echo 'Answer "pass" or "fail", then "N. met" or "N. not met: why" for each. Change nothing.'
  } | sh -c "$3" > "$scratch/verdict" || : > "$scratch/verdict"  # a checker that crashed gave no verdict
  status=0
  agentgate end "$token" --verdict "$scratch/verdict" || status=$?
  [ "$status" = 1 ] || break  # only a fail is tried again: a void verdict is for a person to look at
done
exit "$status"
