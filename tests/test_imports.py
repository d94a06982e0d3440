"""Ctrl-C waits for an import: one that is cut short can crash, or leave a library unusable."""

import ast

import pytest

from tests.support import ROOT, python, started

PACKAGE = ROOT / "sgsandbox"

# Python for a new process, in which `on_import(name)` is called as each module is first looked for.
WATCH = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Watcher:
    def find_spec(self, name, path, target=None):
        on_import(name)
def on_import(name):
    if name == {!r}:
        signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Watcher())
"""


def unheld_imports(node, is_late=False):
    if isinstance(node, ast.With) and any("Uninterrupted(" in ast.unparse(item) for item in node.items):
        return []
    is_call = isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__"))
    if is_late and (is_call or isinstance(node, ast.Import | ast.ImportFrom)):
        return [node.lineno]
    is_late |= isinstance(node, ast.FunctionDef | ast.Lambda)
    return [line for child in ast.iter_child_nodes(node) for line in unheld_imports(child, is_late)]


def test_every_import_within_a_function_is_held():
    trees = {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}
    unheld = {name: lines for name, tree in trees.items() if (lines := unheld_imports(tree))}
    assert not unheld, f"put these in `with Uninterrupted():` {unheld}"


@pytest.mark.parametrize(
    ("midway", "whole", "call"),
    [
        ("yaml.parser", "yaml", "sg.loads"),
        ("numba.core.types", "numba", "sg.World"),
        ("numba.core.types", "numba", "import sgsandbox.colony"),
        ("panda3d.core", "panda3d.core", "world().export('a.png', size='16x16')"),
        ("scipy.sparse._csr", "scipy.sparse", "world().export('a.stl', solid=True)"),
    ],
)
def test_ctrl_c_is_raised_once_the_import_is_whole_and_the_next_call_works(tmp_path, midway, whole, call):
    script = f"""
import sgsandbox as sg
world = lambda: sg.World(sg.loads("templates: [b]\\nstart: b"))
try:
    {call}
except KeyboardInterrupt:
    print({whole!r} in sys.modules)
{call}
"""
    result = python("-c", WATCH.format(midway) + script, folder=tmp_path)
    assert (result.returncode, result.stdout) == (0, "True\n"), result.stderr


@pytest.mark.parametrize("midway", ["sgsandbox.errors", "yaml", "typer", "panda3d.core", "numba.core.types"])
def test_a_command_that_is_stopped_as_it_loads_says_one_word(tmp_path, midway):
    with started(WATCH.format(midway), "run", "wall", "-o", "a.png", folder=tmp_path) as process:
        assert process.stderr.read() == "Stopped.\n"
    assert process.returncode == 1 and list(tmp_path.iterdir()) == []


def test_libraries_load_no_package_or_native_module_of_their_own_outside_a_hold(tmp_path):
    script = """
import atexit, sgsandbox.cli
unheld = []
def on_import(name):
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler and name not in ("av", "pxr"):  # only looked for
        unheld.append(name)
def report():
    specs = [sys.modules[name].__spec__ for name in unheld if name in sys.modules]
    print([spec.name for spec in specs if spec.submodule_search_locations or spec.origin.endswith((".so", ".pyd"))])
atexit.register(report)
sgsandbox.cli.main()
"""
    suffixes = ("png", "jpg", "gif", "mp4", "glb", "obj", "ply", "stl", "3mf", "svg", "html", "usdc", "csv", "sgworld")
    arguments = "run wall --steps 3 --size 16x16 --frames 2 --json " + " ".join(f"-o a.{each}" for each in suffixes)
    result = python("-c", WATCH.format("") + script, *arguments.split(), folder=tmp_path)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "[]"), result.stderr


@pytest.mark.parametrize(
    ("command", "spared"), [("--help", "yaml"), ("list", "sgsandbox.grammar.schema"), ("check tree", "numpy")]
)
def test_a_quick_command_loads_only_what_it_needs(command, spared):
    script = f"import atexit, sys, sgsandbox.cli; atexit.register(lambda: print({spared!r} in sys.modules))"
    result = python("-c", script + "; sgsandbox.cli.main()", *command.split())
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "False"), result.stderr
