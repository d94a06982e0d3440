"""The public interface is complete, and the package keeps its own conventions."""

import ast
import inspect
import re
from collections import Counter
from importlib import metadata
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import sgsandbox as sg
from sgsandbox import colony, explore
from sgsandbox.kernels import cache
from tests.support import ROOT, command

PACKAGE = Path(sg.__file__).parent
EXPORTED = {name: getattr(module, name) for module in (sg, explore, colony) for name in module.__all__}
MEMBERS = {
    f"{owner.__name__}.{name}": getattr(member, "fget", None) or getattr(member, "__func__", member)
    for owner in (sg.World, sg.Grammar, sg.Things)
    for name, member in vars(owner).items()
    if not name.startswith("_") and (callable(member) or isinstance(member, property | classmethod))
}
CALLS = {name: each for name, each in (EXPORTED | MEMBERS).items() if callable(each)}


def types_in(annotation):
    yield annotation
    for part in get_args(annotation):
        yield from types_in(part)


def test_the_version_is_the_same_everywhere():
    assert command("--version").stdout == f"sgsandbox {sg.__version__}\n"
    assert metadata.version("sgsandbox") == sg.__version__


@pytest.mark.parametrize("name", CALLS)
def test_a_public_call_has_a_docstring_and_returns_exported_types(name):
    call = CALLS[name]
    assert call.__doc__ and not call.__doc__.startswith(f"{name}(")
    returned = types_in(get_type_hints(inspect.unwrap(call)).get("return")) if inspect.isfunction(call) else ()
    own = {each for each in returned if getattr(each, "__module__", "").startswith("sgsandbox")}
    assert own <= set(EXPORTED.values())


@pytest.mark.parametrize("name", EXPORTED)
def test_an_exported_name_is_in_the_docs(name):
    assert re.search(rf"\.{name}\b", (ROOT / "docs" / "interface.md").read_text(encoding="utf-8"))


def test_no_type_name_is_defined_twice():
    names = Counter()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.parse(path.read_bytes()).body:
            name = getattr(node.targets[0], "id", "") if isinstance(node, ast.Assign) else getattr(node, "name", "")
            names[name] += bool(re.match("_?[A-Z].*[a-z]", name))
    assert len(+names) > 200 and [name for name, count in names.items() if count > 1] == []


def test_the_cache_is_named_after_every_file_with_a_kernel():
    compiled = {path for path in PACKAGE.rglob("*.py") if re.search(b"@(kernel|helper|inlined)", path.read_bytes())}
    assert len(compiled) > 20 and compiled <= {path for pattern in cache.SOURCES for path in PACKAGE.glob(pattern)}
