"""The working tree: one scanner, the tree id, and which files are only build output."""
