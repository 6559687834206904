"""The gates as a check in a CI system. Each system has a package of its own; all else here serves any of them."""
