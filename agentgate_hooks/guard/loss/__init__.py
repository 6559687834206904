"""The loss test: simulate a line, then look for work that nothing would still hold.

The simulation is sparse. Each tree, index and set of files maps only the *loaded* paths: those that may differ from
the commit that HEAD named at the start. So its cost follows the work at stake, not the size of the repository.

`worktree` and `history` read the real state. `sim_state` holds the simulated one, and `simulator` runs `steps` on it.
`losses` compares the two, `recoverable` looks for other copies, and `verdict` words the refusal.
"""
