"""pi. `install/pi.js` passes its events on in Claude Code's format. It has no subagents."""

from agentgate_hooks.harness.adapter import Adapter


class Pi(Adapter):
    name = "pi"
    reports_exit_status = True


ADAPTER = Pi()
