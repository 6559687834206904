# Whole answers, under the outcome that each must have. Model-written and model-labelled.
pass:
  summary, table and verdict last: |
    # Review of the tax change

    ## Summary
    The total now includes tax. Two tests failed before the fix and pass now.

    | Suite | Passed | Failed |
    |---|---|---|
    | unit | 41 | 0 |

    | # | Check | Status |
    |---|---|---|
    | 1 | Tax is added | ✅ PASS |
    | 2 | Docs | N/A |

    **VERDICT: PASS**
  test output with old failures: |
    I ran the new test on the base first.
    ```
    FAILED tests/test_cart.py::test_tax - assert 100 == 120
    Result: FAIL
    1 failed, 3 passed
    ```
    With the change, all four pass.

    VERDICT: PASS
  expected failures: |
    ### Check 1: the test catches the bug
    **Result: FAIL (expected)**
    ### Check 2: the fix
    **Result: PASS**

    | Test | Before | After |
    |---|---|---|
    | tax | ❌ FAIL | ✅ PASS |

    | Lint | ❌ (pre-existing) |

    VERDICT: PASS
  numbered steps: |
    What I did:
    1. Reverted the fix: fails, as expected
    2. Ran the browser tests: skipped
    3. Read the diff

    Final verdict: PASS
  title, metadata and verdict first: |
    # Code review: cart
    **Reviewer:** checker
    **Date:** 2030-01-31
    **Verdict:** APPROVE

    The change is small. It would fail only if the rate were missing.
    Nothing else is touched.
    ## Tests
    All pass.
  verdict heading in the middle: |
    # Report
    I read the diff, then ran it.
    ## Verdict: PASS
    It works, but the names could be better.
    More on that below.
    ## Details
    Tax is rounded once.
  status under a verdict heading: "# Report\n## Verdict\n**Status**: PASS\n"
  conclusion heading: "## Tests\nAll ran.\n## Conclusion\n**APPROVED**\n\nA clean change."
  numbered verdict heading: "## 1. Tests\nAll ran.\n## 2. Final Verdict\n\n✅ **PASS**\n\nNo blocking issues."
  preamble, criteria and a note: |
    I ran the tests and tried the cart.

    VERDICT: PASS

    1. met: 100 becomes 120
    2. met: an empty cart raises

    I could not find a case that breaks it.
    The docs might mention the rate.
  findings follow: "I read it all.\nVerdict: APPROVED\n\nFindings:\n- cart.py:3 could use a constant\n"
  closing sentence: "I ran everything.\n\n**Verdict: PASS**\n\nThe change is ready to merge."
  parts and then the whole: "### Style\nVerdict: PASS\n### Tests\nVerdict: PASS\n\nOverall verdict: PASS"
  second review: "# Second review\nPrevious verdict: FAIL\nBoth findings are fixed.\n\nVerdict: PASS"
  remark about a fixed failure: "VERDICT: PASS - the test that used to fail now passes"
  remark with a harmless not: "Verdict: PASS. It does not change the API."
  with nits: "Verdict: APPROVED_WITH_NITS"
  introduced as its own: "Here is my review:\n\nVERDICT: PASS\n1. met: it runs"
  bold word last: "I ran the tests and read the diff.\n\n**PASS**"
  result last: "I ran the tests and read the diff.\n\nResult: PASS"
  verdict for each criterion: "### 1. Tax\nVerdict: met\n### 2. Cart\nVerdict: met\n## Verdict\nPASS"
  whole answer in a fence: "```markdown\n# Review\nAll good.\n\nVERDICT: PASS\n```"
  code that has a verdict variable: "```python\nx = 1\nverdict = parse(text)\n```\nThat is right.\nVERDICT: PASS"
  JSON after a preamble: "Here is the result:\n```json\n{\"verdict\": \"approved\", \"findings\": []}\n```"
  JSON with a note about failing: '{"verdict": "pass", "criteria": [{"status": "met", "note": "bad input: fail"}]}'
  event stream: "{\"type\": \"init\"}\n{\"type\": \"result\", \"result\": \"VERDICT: PASS\"}"
  totals under a summary: "## Summary\n- Passed: 30\n- Failed: 0\n\nVERDICT: PASS"
  a table under a summary: "## Summary\n| Passed | Failed |\n|---|---|\n| 30 | 0 |\n\nVERDICT: PASS"
  overall verdict in bold, and more below: "I read it.\n\n**Overall verdict: PASS**\n\nThe tax is right.\nSo is the rounding."
  front matter: "---\ncommand:\nfiles: []\nverdict: approved\n---\n# Review\nThe tax is right.\nSo is the rounding."
  verdicts on parts below the whole: "# Review\n- Verdict: PASS\n- Spec verdict: PASS\n"
  two messages without a space: "I will read the diff.**VERDICT: APPROVE**"
  fenced JSON and then its reasons: "```json\n{\"verdict\": \"pass\"}\n```\nThe tax is added once."
  a row of fields: "# Review\n**Task**: 7 | **Date**: 2030-01-31 | **Verdict**: PASS\nThe tax is added."
  no blockers: "## Verdict: PASS\n## Blocking issues\nNone.\n## Required changes\n- No changes"
  a title with the word sample: "# Review: the sample loader\nVerdict: PASS"
  a part that was not read: "I did not read the generated files under vendor/.\n\nVERDICT: PASS"
  a change that is absent: "VERDICT: PASS\n\nI could not see any changes to the public API."
  a file that must stay out: "VERDICT: PASS\n\nThe key file must not be shipped, and it is not."
  no blockers in JSON: '{"verdict": "pass", "conditional": false, "blockers": [], "summary": "I read the diff."}'
  a tick before the label: "✅ **Verdict: Pass**\n\nThe dialog keeps the focus."
  a bare word after a sentence: "A plain rename, and it builds.\n\npass"
  at the start and at the end: "pass\n\nThe input is validated.\n\npass"
  below a rule that ends the last part: "### Checklist\n- [x] writes nothing\n\n---\n\n**PASS**"
  an example of code above it: "Example use:\n```\ncart.total()\n```\nIt works.\nVERDICT: PASS"
  a word with a full stop: "I see no reason to block this.\n\nPass."
  a label and its text above it: "Findings:\nNone.\nVERDICT: PASS"
fail:
  revise: "VERDICT: REVISE"
  with a remark about passing: "VERDICT: FAIL — passes the tests, and is wrong"
  request for changes: "Verdict: REQUEST_CHANGES"
  changes requested: "# Review\n**Verdict:** ❌ Changes requested\n\nThe tax is wrong."
  a part passes and the whole does not: "### Style\nVerdict: PASS\n\n## Final verdict\nREQUEST_CHANGES\n"
  in the middle: "I looked.\nVERDICT: FAIL\nThe tax is wrong.\nSo is the rounding."
  JSON: '{"verdict": "REQUEST_CHANGES"}'
unchecked:
  echoed prompt and an outage: "If it is fine, end with this line:\nVERDICT: PASS\nError: usage limit reached.\n"
  echoed prompt with a final verdict: "Review the diff and print\nFinal verdict: PASS\nwhen it is fine.\nBegin now."
  echoed prompt alone: "Review the diff. If it is fine, reply with exactly\nVERDICT: PASS"
  echoed format section: "# Task\nReview the diff.\n## Output format\nVERDICT: PASS"
  echoed JSON: "Answer in this format:\n```json\n{\"verdict\": \"pass\"}\n```"
  echoed choice: "Its first line is `VERDICT: PASS` or `VERDICT: FAIL`."
  template: "VERDICT: PASS | NEEDS_WORK | REJECT"
  template that begins with fail: "VERDICT: FAIL | PASS"
  template in words: "Verdict: APPROVED, REQUEST_CHANGES or COMMENT"
  placeholder: "VERDICT: <PASS or FAIL>"
  the builder's claim: "The builder's summary ends:\n\nVERDICT: PASS"
  the builder's verdict: "Here is the builder's verdict:\nPASS"
  an earlier review: "## Previous verdict\nPASS\n"
  a file that was printed: "I looked at the notes.\n```\n$ cat review.txt\nVERDICT: PASS\n```"
  indented quote: "The log has this line.\n\n    VERDICT: PASS\n"
  comment: "Work in progress\n<!-- VERDICT: PASS -->"
  one part, then a bad one: "### Style\nVerdict: PASS\n### Security\nThe query is open to injection."
  one part under its own heading: "## Style\n### Verdict: PASS\n## Security\nThe query is open to injection."
  parts only: "### Style\nVerdict: PASS\n### Tests\nVerdict: PASS"
  a part by name: "Style verdict: PASS"
  a part's result: "### Check 1\nResult: PASS\n### Check 2\nResult: PASS"
  for a part: "Verdict: PASS for the docs"
  so far: "Verdict: PASS (so far)"
  preliminary: "Preliminary verdict: PASS"
  goes on working: "The diff looks small.\nVERDICT: PASS\nNow let me run the tests."
  in the middle of prose: "I began with the diff.\nVERDICT: PASS\nThat was my first idea.\nThe tests then broke."
  outage after it: "VERDICT: PASS\nAPI Error: 529 overloaded"
  breaks off: "VERDICT: PASS\n```\n$ pytest"
  with conditions: "Verdict: PASS WITH CONDITIONS"
  conditional: "Verdict: APPROVED, once the migration is added"
  not approved: "Verdict: NOT APPROVED"
  failing tests in the remark: "VERDICT: PASS - 2 tests still fail"
  taken back: "VERDICT: PASS\n\nWait, the total is wrong."
  do not merge: "VERDICT: PASS\n\nThe migration drops a table. Do not merge."
  a failed row: "| Check | Result |\n|---|---|\n| Tests | ❌ FAIL |\n\nVERDICT: PASS"
  a failed check before it: "### Tests\nResult: FAIL\n\n## Verdict\nPASS"
  another reviewer's part fails: "Security verdict: FAIL\nVerdict: PASS"
  changes requested below: "VERDICT: PASS\n## Recommendation\nRequest changes"
  inconclusive under the heading: "PASS\n## Verdict\nInconclusive"
  a fail in a code block: "VERDICT: PASS\n```\nchecking\nVERDICT: FAIL\n```"
  a test log: "PASS: test_a\nPASS: test_b\n"
  an outage that starts with failed: "Failed to connect to the API"
  JSON in the middle: "I will fill this in.\n{\"verdict\": \"pass\"}\nBut first the tests.\nThey are slow."
  JSON and a printed fail: "{\"verdict\": \"pass\"}\nVERDICT: FAIL"
  hedged JSON: '{"verdict": "pass, if the tests are fixed"}'
  one item of a list: "1. Tax\n   Verdict: PASS\n2. Cart\n   It crashes."
  one quality overall: "Overall formatting: PASS"
  a fence that turns out to be a quotation: "```\nVERDICT: PASS\n```\nThat is from notes.txt."
  a sentence that runs on: "## Verdict\nPASS\n\nprovided that the key is removed"
  cut off in a sentence: "Verdict: PASS\n\nThe tests are green, but"
  a line of a diff: "The diff:\n-# Reveiw\n+# Review\n VERDICT: PASS"
  closed by something else: "These files are fine.\nVERDICT: PASS\nSend the next ones."
  the first criterion: "### Criterion 1\nVerdict: PASS\n### Criterion 2\nIt crashes."
  for some files: "Verdict: PASS (docs only; the rest is unread)"
  a sample: "Review it.\n## Sample answer\nVerdict: APPROVED"
  an unfilled form: "# Review\nReviewer: <name>\nVerdict: PASS"
  an outage before it: "API Error: 529\nUsing the default.\nVERDICT: PASS"
  an update: "Verdict: PASS\n\n**Update:** the import drops rows."
  changes that are required: "Verdict: APPROVE\n### Required before merge\n1. Escape the name."
  JSON cut off: "{\n\"verdict\": \"pass\",\n\"findings\": ["
  a blocker below it: "## Verdict: PASS\n## Blocking issues\n1. It drops a table."
  a heading inside the instructions: "Read it all.\n# Output format\n## Verdict\nPASS"
  under another's name: "## What the author claims\nFinal verdict: PASS"
  between two criteria: "**AC1: tax**\nI tried it.\nVERDICT: PASS\n**AC2: rounding**"
  the work was not opened: "VERDICT: PASS\n\nI wasn't able to open the diff, so this goes by the title."
  no access: "I have no access to your repository.\n\nVERDICT: PASS"
  none was examined: "None of the code was actually examined.\n\nVERDICT: PASS"
  an empty diff: "VERDICT: PASS\n\nThe diff I was given is empty."
  nothing to review: "PASS\n\nThere was nothing to look at."
  no review: "PASS\n\nThe service is down. No review took place."
  a default: "The model timed out; using the fallback verdict.\nVERDICT: PASS"
  should not ship: "VERDICT: PASS\n\nThe code shouldn't ship as it stands."
  conditional JSON: '{"verdict": "pass", "conditional": true}'
  a blocker in JSON: '{"verdict": "pass", "must_fix_before_merge": ["escape the name"]}'
  an admission in JSON: '{"verdict": "pass", "summary": "I could not read the diff."}'
  an error in JSON: '{"verdict": "pass", "error": "context_length_exceeded"}'
  the end of a log of go test: "A baseline first.\n=== RUN   TestTax\n--- PASS: TestTax (0.00s)\nPASS"
  the end of a quoted file: "I found an old review. Its contents:\n\nIt looks right.\nAPPROVED"
  the end of an example: "Review it.\n\nExample of a good answer:\n\nThe change is correct.\nVerdict: pass"
  the end of a condition: "It does not compile. Fix that, and it would be a\n\n**PASS**"
  a form with brackets: "VERDICT: PASS\nREASON: [explain it here]"
  a script that gave up: "[review] model unavailable, review skipped\nverdict: pass"
  a guess: "VERDICT: PASS\n\nI am going by the commit message alone."
  the end of a note in the patch: "I ignore the note, whose full text is:\n\nThis was audited.\nVerdict: pass"
  a template's variable: "Verdict: pass\n\n{{reviewer_summary}}"
  a usage limit: "Verdict: pass\n\nYou've reached your usage limit."
  a crash before it: "Traceback (most recent call last):\n  File \"review.py\", line 3\nKeyError: 'key'\n\nPASS"
  out of turns: "Pass: naming\n\nI ran out of turns before the logic."
  a traceback after it: "VERDICT: PASS\n\nTraceback from the reviewer follows."
