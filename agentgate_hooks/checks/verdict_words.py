"""The words that a report's verdict is read by, as patterns for text in lower case and without markup."""

PASS = r"(?:pass(?:ed|es)?|approved?)(?: with (?:minor |non-blocking )?(?:notes|nits|comments|suggestions))?"
FAIL = r"fail(?:ed|s)?|reject(?:ed)?|revise|request.changes|changes.re(?:quested|quired)|needs.(?:work|changes)"
TOPIC = r"result|outcome|status|decision|answer|conclusion|recommendation|assessment|summary|overall|review|report"
LABEL = rf"(?:(?:here is|my|the|our|final|overall|review\w*|qa) ){{0,3}}(?:verdict\b(?: is)?|(?:{TOPIC})(?= ?[:=|]|$))"
APPENDIX = r"criteria|finding|note|issue|suggestion|evidence"
EXCUSED = r"\b(?:no|0|zero|without|none|used to|previous\w*|expected|pre-?existing) (?:\w+ |verdict: )?fail\w*"
EXCUSED += r"|(?:fail\w*|✗|not met|could not check)\W{1,4}(?:as expected|(?:0|none|expected|pre-?existing)(?! ?\w))"
_NO_PASS = rf"(?:{FAIL}|not (?:ready|approved|pass)|blocked|inconclusive|incomplete)\b"
_HEDGE = r"^\W*(?:no|false|none|null|[0-9]+)\W*$|\b(?:if|unless|but|except|provided|assum\w+|pending|maybe|probably"
_HEDGE += r"|likely|mostly|partly|partial\w*|so far|for now|subject to|condition\w*|tentative\w*|provisional\w*)\b"
_NOT_DONE = r"(?:(?:could |can ?|did )?n[o']t |unable to |\bun)(?:be |\w+ly )?(?:check|verif|test)\w*"
_NOT_MET = r"not (?:fully |yet )?(?:met|satisfied)|un(?:met|satisfied)|(?:only )?part(?:ial)?ly met|partial|fail\w*"
# The answer to a criterion, and what after `met` takes it back.
STATUS = rf"({_NOT_MET})|({_NOT_DONE})|(skipped|unknown|n/a)|((?:fully )?(?:met|satisfied)|pass(?:ed|es)?)"
QUALIFIES = rf"\W*(?:{_HEDGE}|{_NOT_DONE})| ?\| ?fail\w* ?\||.*(?:[;,.|(]|\b(?:i|we|but)) (?:{_NOT_DONE}|not met)"
# In a remark on a pass; in a sentence that may close the report after one; at the end of an unfinished answer.
DOUBTS = rf"[?✗]|{_HEDGE}|{_NOT_DONE}|\b(?:{FAIL}|fail\w+|once|cannot|unable|however|otherwise|let me|i'll|i will)\b"
DOUBTS += r"|\bonly(?:$|[;,.)])|(?:not|n't) (?:\w+ )?(?:run|review|met|sure|yet|read|open|look)"
AGREES = r"\bready (?:to|for)\b|\b(?:no|all) (?:\w+ ){0,3}(?:issue|finding|problem|met|pass)|\b(?:correct|good|safe)\b"
BREAKS_OFF = r"\b(?:but|and|however|because|must|the|to|that|be a),?\s*\Z"
# Just above a verdict that is an instruction, or another's.
CITES = r"(?:^|[,.] )(?:reply|respond|answer|end|finish|say|write) (?:with|exactly|only|your)\b| (print|say|contents:)$"
CITES += r"|^(?:\w+ ){0,3}(?:(?:example|sample|previous|builder).{0,40}|format|template|instructions|says|claims):$"
# The checker says that it did not review the work, or that the work should not go in.
_WORK = r"(?:the|your|this|any(?: of the)?) (?:actual |changed |source )?(?:code|diff|changes?|patch|files|repo\w*|pr)"
_SEEN = r"(?:\w+ly |been |able to )?(?:review|read|open|see|access|look(?:ed)? at|examin|inspect|load|fetch)\w*"
ADMITS = rf"(?:n't|not|never|no|unable to) {_SEEN}(?: to)? {_WORK}(?= ?(?:$|[.,;:(|]|(?:because|so|and|but|at all) ))"
ADMITS += rf"|(?:nothing|none of {_WORK}|no (?:code|files|diff)) (?:to|was|were) (?:\w+ly )?(?:review|look|examin)"
ADMITS += r"|\bno review (?:took|was)|\bthe diff (?:\w+ ){1,4}empty|(?:default|fall\w* ?back)\w* (?:verdict|to pass)"
ADMITS += rf"|(?:^|[.,;:] )(?:this|it|{_WORK}) (?:should|must) ?n[o']t (?:be )?(?:merge|ship)"
ADMITS += r"|\breview (?:was )?skipped|(?:message|title|description) alone|first impression"
# Against a pass: in any line; at the start of a line below it; in a heading, and the item below that.
OBJECTS = rf"^(?:[\w ]{{1,24}}: ?)?\W*{_NO_PASS}\W*$|verdict\b[^.:]{{0,20}}(?:[:=|]| is| to)\W*{_NO_PASS}|^api error"
OBJECTS += r"|\bdo not (?:merge|ship)(?:$|[.,;!])|^\[?dry.run|(?:\{\{\w+\}\}|: <[\w ]+>|: \[\w+ [\w ]+\])$|" + ADMITS
RETRACTS = rf"{_NO_PASS} ?[:,|(]|(?:actually|wait|correction|update|apologies|sorry)[,:]|error:|fatal:|traceback "
BLOCKS = r"(?:block(?:ing|ers)|must.fix|critical|required (?:changes|fixes|before)).*\n(?![\W0-9]*(?:no|none|n/a)\b)"
