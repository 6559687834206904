"""One module for each row of `harness_specs`, named as the row is. Each has an `ADAPTER`."""

from __future__ import annotations

from agentgate_hooks.harness.adapter import Adapter


def load(name: str) -> Adapter:
    # importlib costs more to load than the adapter does.
    adapter: Adapter = __import__(f"{__name__}.{name}", fromlist=["ADAPTER"]).ADAPTER
    return adapter
