# Claude Code as any step. It reads the brief on standard input, and its JSON result is a usage file as it stands.
case $AGENTGATE_STEP in
build) set -- --permission-mode acceptEdits --allowedTools Bash ;;
*) set -- --permission-mode default --allowedTools 'Bash(git diff *)' 'Bash(git status *)' ;;
esac
claude -p --output-format json ${AGENTGATE_BUDGET:+--max-budget-usd "$AGENTGATE_BUDGET"} "$@" > "$AGENTGATE_USAGE"
status=$?
jq -r '.result // empty' "$AGENTGATE_USAGE"
exit $status
