"""agentgate's Python API. Nothing is imported until it is used: every hook call loads this file."""

__version__ = "0.2.0"
__all__ = ["Problem", "Report", "Result", "Step", "check", "checking", "fingerprint", "sign", "verify"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgate_hooks.api import Problem, Report, Result, Step, check, checking, fingerprint, sign, verify
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from agentgate_hooks import api

        return getattr(api, name)
