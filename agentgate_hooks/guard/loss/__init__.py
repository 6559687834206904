"""The loss test: rehearse a line on a model of the repository, then look for work that nothing would still hold.

The model is sparse. Every tree, index and set of files in it is a mapping of the paths that may differ from the commit
that HEAD named at the start, so its cost follows the work at stake and not the size of the repository.
"""
