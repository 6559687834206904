"""Copies of work, kept in the state folder where git's housekeeping cannot reach them."""
