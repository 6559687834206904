"""One run of a checker between two fingerprints. `session` holds the steps; `running` starts a command among them."""
