"""Copies of work, in one store addressed by content. Modules are imported by name: some serve hook calls."""
