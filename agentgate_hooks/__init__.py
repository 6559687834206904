"""agentgate's Python API. Nothing is imported until it is used: every hook call loads this file."""

__version__ = "0.1.0"
