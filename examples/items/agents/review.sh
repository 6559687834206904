# A scripted checker. It tries each criterion, and sees nothing of earlier tries.
holds() {
    case $1 in
    *tax*) [ "$(sh total.sh 100 100)" = 220 ] ;;
    *empty*) ! sh total.sh > /dev/null ;;
    *) sh total.sh 100 | grep -q EUR ;;
    esac
}
verdict=pass answers=
while read -r number criterion; do
    if holds "$criterion"; then answer=met; else answer='not met' verdict=fail; fi
    answers="$answers
$number $answer"
done < "$AGENTGATE_CRITERIA"
echo "$verdict$answers"
echo '{"model": "scripted-checker", "cost": 0.10}' > "$AGENTGATE_USAGE"
