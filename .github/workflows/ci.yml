name: ci

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions: {}

jobs:
  # The action of the commit under test judges it, and runs `make test` as the check that the policy names.
  agentgate:
    name: agentgate
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read # the history that the checkout lacks
      pull-requests: read # reviews
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install the programs that tests use
        run: sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap tmux git-lfs python3-venv
      - uses: ./ # zizmor: ignore[self-repository] actionlint does not accept `$/`

  macos:
    name: macOS
    runs-on: macos-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install the programs that tests use
        run: brew install tmux git-lfs
      - run: make test
