"""The one gate evaluation behind verify, the git hooks, the Action and items.

    facts = gathering.gather(repo, project, Scope(...))      reads git, checks signatures, runs none of the change
    report = judging.judge(facts, Supplied(...), now)        values in, values out; call it as often as needed
    local.evaluate(repo, project, scope)                     both, then the record and the hand-on line

`values` holds what goes in and comes out, `moments` the scopes of a commit and a push, `wording` a report's refusal
and advice, `asking` the requests, and `signing` the answers and verdicts that are written as evidence.
"""
