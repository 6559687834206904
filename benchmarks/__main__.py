"""`make bench`: time whole processes, side by side with their peers, and print the ratios of one run."""

import importlib
import pkgutil
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import Bench


def main():
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    found = {name: importlib.import_module(f"benchmarks.{name}") for name in modules if name != "__main__"}
    suites = {name: module.run for name, module in found.items() if hasattr(module, "run")}
    if unknown := set(sys.argv[1:]) - set(suites):
        sys.exit(f"No benchmark named {', '.join(unknown)}. There are: {', '.join(suites)}")
    with tempfile.TemporaryDirectory(prefix="agentgate-bench-") as folder:
        bench = Bench(Path(folder))
        print(bench.machine())
        for name in sys.argv[1:] or suites:
            print(f"\n{name}", flush=True)
            began = time.monotonic()
            suites[name](bench)
            print(f"  ({time.monotonic() - began:.0f} s)")
    if bench.missed:
        print(f"\nMissed targets: {'; '.join(bench.missed)}")


main()
