"""What a yes is given to, and the signed files that carry it. Modules are imported by name: some serve hook calls."""
