"""One run of a checker between two fingerprints. `session` has the steps, and `running` starts the command."""
