# `verbose` keeps advice in sight: the output of a passing hook is otherwise hidden.
- id: agentgate-check
  name: agentgate check
  description: Run a checker, and void its verdict if it changes the project's files. Needs no policy.
  entry: agentgate check
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: agentgate-verify
  name: agentgate verify
  description: The gates, on what is being committed.
  entry: agentgate git-hook pre-commit
  language: python
  stages: [pre-commit, pre-merge-commit]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: agentgate-verify-push
  name: agentgate verify (push)
  description: The gates, on what is being pushed.
  entry: agentgate git-hook framework-pre-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  require_serial: true
  verbose: true
  minimum_pre_commit_version: 3.2.0
