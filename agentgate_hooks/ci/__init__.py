"""The gates as a check in a CI system.

`job.Job` is what a CI system has to supply. Each system is a subclass in a module or package of its own, with a row in
`systems`. Everything else here serves all of them. `evaluation` takes these steps in order:

    origin, targets                       fetch what the checkout lacks, and read each change against its base
    pull_request, first_agent             judge one change with what is known so far, and pick its next check
    needed_checks, workspace              run those checks on the head's files
    isolation, credentials, import_lock   keep the token and the result away from the change's code meanwhile

The `outcome` is reported through `log`, `summary` and `junit`, with `next_steps` for each shut gate.
"""
