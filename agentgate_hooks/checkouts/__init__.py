"""Scratch checkouts, in which a check runs on other content than the working tree holds."""
