# A scripted lead. Any other answer would be a note, and would send the item back once.
echo 'person: nobody has said where exchange rates come from.'
echo '{"model": "scripted-lead", "cost": 0.05}' > "$AGENTGATE_USAGE"
