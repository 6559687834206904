import sys

from tests.project import CHECKOUT


def test_bytecode_is_used_only_while_its_source_is_the_same(folder):
    folder.write("agentgate_hooks/__init__.py", "")
    folder.write("agentgate_hooks/fast_imports.py", (CHECKOUT / "agentgate_hooks/fast_imports.py").read_text())
    folder.write("agentgate_hooks/inner/__init__.py", "")
    program = """if True:
        from agentgate_hooks import fast_imports
        fast_imports.install()
        from agentgate_hooks.inner import module
        with open(module.__spec__.cached, "rb") as file:
            print(module.VALUE, file.read().startswith(module.__spec__.loader._header))
    """
    for value in ("1", "22"):
        folder.write("agentgate_hooks/inner/module.py", f"VALUE = {value}")
        for _ in ("compiled", "from bytecode"):
            assert folder.run(sys.executable, "-E", "-S", "-c", program).out == f"{value} True\n"
