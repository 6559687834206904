"""The gates as a check on GitHub: an event in; an exit code, annotations, a summary and a check run out.

`evaluation` takes these steps in order, around the one gate evaluation:

    event, origin, cases, landing       what to judge: each pull request at its own head, against the base's tip
    client, reviews, authorship         what GitHub knows and the repository does not
    hearing, checking, workspace        which checks are due, and running them on the head's files
    confinement, credentials, imports   what the change's code must not reach meanwhile

`publishing` reports its `outcome` through log, summary, annotating and check_run, with the next `steps`.
`reruns` restarts the earlier runs that a review has overtaken.
"""
