"""Checkpoints: before an agent's call, keep what exists nowhere else, so that `undo` can bring it back.

scan       asks git, or its file watcher, what differs from HEAD
work       picks the paths that are worth keeping
capture    takes one checkpoint: copies what is new, and logs what changed since the last one
commits    keeps refs, stash entries and the commits that no remote has
destroyed  tells which of a change's losses the person should hear of
journal    the stored form: the latest checkpoint, and the log of changes
effects    reads the log back, as what each call did
undo       takes such an effect back
rebuild    brings back a project whose repository is gone

Hook calls load all but the last three: keep those light.
"""
