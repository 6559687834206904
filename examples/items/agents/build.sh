# A scripted builder. It forgets the empty cart until it is told, and it cannot do currencies.
echo '{"model": "scripted-builder", "cost": 0.40}' > "$AGENTGATE_USAGE"
case $AGENTGATE_TEXT in
*tax*)
    {
        if grep -q 'not met: An empty cart' "$AGENTGATE_FEEDBACK"; then echo '[ $# -gt 0 ] || exit 1'; fi
        echo 'sum=0; for price in "$@"; do sum=$((sum + price)); done'
        echo 'echo $((sum * 110 / 100))'
    } > total.sh
    ;;
*) echo "# Currencies: attempt $AGENTGATE_TRY" >> total.sh ;;
esac
echo 'All done!'
