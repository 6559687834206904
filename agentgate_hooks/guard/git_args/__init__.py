"""Read git's own command lines: global options, aliases, each subcommand's options, and pathspecs."""
