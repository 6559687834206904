"""The one gate evaluation behind verify, the git hooks, the end of a turn, CI and items.

    facts = collect.gather(repo, project, Scope(...))          reads git and signatures; runs none of the change
    report = evaluate.judge(facts, ExternalInputs(...), now)   values in, values out; call it as often as needed
    local.evaluate(repo, project, scope)                       both, and then writes the record

`values` holds what goes in and comes out, `hook_scopes` the scopes of a commit and a push, `formatting` a report's
words, `run_checks` runs what is missing, and `signing` writes answers and verdicts as evidence.
"""
