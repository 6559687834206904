"""Run with `python -I -S`: only the standard library and the packages beside this file can be imported."""

import os
import sys

sys.path.append(os.path.join(os.path.dirname(os.path.abspath(__file__)), "packages"))

from agentgate_hooks.cli import main

main()
