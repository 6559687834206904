"""Read shell text into the commands that it would run. Nothing here runs any of it."""
