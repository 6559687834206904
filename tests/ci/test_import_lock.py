import shutil
import sys

import grimp

from tests.project import CHECKOUT

LOCK = "from agentgate_hooks.ci import import_lock; import_lock.lock()"


def test_every_library_that_ci_can_reach_is_imported_before_the_lock(folder):
    graph = grimp.build_graph("agentgate_hooks", include_external_packages=True, cache_dir=None)
    reachable = {name.partition(".")[0] for name in graph.find_upstream_modules("agentgate_hooks.cli.ci")}
    loaded = folder.run(sys.executable, "-c", f"import sys, agentgate_hooks.cli.ci; {LOCK}; print(*sys.modules)").out
    assert "pathspec" in reachable and reachable - {*loaded.split(), *sys.stdlib_module_names} == set()


def test_any_package_of_agentgate_is_imported_as_it_was_at_the_lock(folder):
    shutil.copytree(CHECKOUT / "agentgate_hooks", folder.path / "agentgate_hooks", ignore=lambda *_: ["__pycache__"])
    folder.write("agentgate_hooks/added/__init__.py", "")
    folder.write("agentgate_hooks/added/late.py", "print('original')")
    rewrite = "open('agentgate_hooks/added/late.py', 'w').write('print(1)')"
    assert (
        folder.run(sys.executable, "-Bc", f"{LOCK}; {rewrite}; import agentgate_hooks.added.late").out == "original\n"
    )


def test_afterwards_only_what_is_unchanged_in_the_standard_library_can_be_imported(folder):
    folder.write("colorsys.py", "print('shadowed')")
    script = f"""if True:
        import importlib.util, sys
        sys.path.insert(0, ".")
        {LOCK}
        import colorsys
        print(colorsys.ONE_THIRD > 0, importlib.util.find_spec("jinja2"))
        sys.meta_path[-1].since = 0  # as if every file had been written since
        print(importlib.util.find_spec("wave"))
    """
    assert folder.run(sys.executable, "-c", script).out.split() == ["True", "None", "None"]
