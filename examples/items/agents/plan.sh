# A scripted planner. A real one reads the brief on standard input.
case $AGENTGATE_TEXT in
*tax*) printf '%s\n' '1. The total includes 10% tax.' '2. An empty cart is refused.' ;;
*) echo '1. Prices are shown in the currency of the customer.' ;;
esac
echo '{"model": "scripted-planner", "cost": 0.05}' > "$AGENTGATE_USAGE"
