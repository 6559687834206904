"""The only package that talks to git. Its modules are imported by name, so a hook loads just what it needs."""
