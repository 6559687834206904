"""Hashes of the content to approve, and the signed files that approve it. Import each module by its name."""
