"""How kernels are compiled and cached.

There is no `fastmath`, which would change the bits between CPUs. Reference counting is off, so a kernel
cannot allocate: its caller brings every array.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types.misc import unliteral
from numba.extending import register_jitable
from platformdirs import user_cache_path

from sgsandbox import arithmetic

Function = TypeVar("Function", bound=Callable[..., Any])
# Inside kernels these have attributes that NumPy's own types lack.
Table = Any
Record = Any

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _cache_folder() -> Path:
    """Named after all kernel sources, since numba misses a change in a function from another file."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(numba.__version__.encode())
    patterns = (
        "arithmetic.py",
        "grammar/formula.py",
        "grammar/limits.py",
        "kernels/*.py",
        "stigmergy/*.py",
        "colony/*.py",
        "engine/stages/*.py",
        "engine/minds/*.py",
    )
    for pattern in (*patterns, "engine/model.py", "engine/state.py"):
        for path in sorted(package.glob(pattern)):
            digest.update(path.read_bytes())
    return Path(numba.config.CACHE_DIR or user_cache_path("sgsandbox")) / digest.hexdigest()[:16]


_CACHE_FOLDER = str(_cache_folder())


def is_first_use() -> bool:
    return not any(Path(_CACHE_FOLDER).rglob("*.nbc"))


def kernel(function: Function) -> Function:
    """Called from Python. It lets other threads run, and is compiled once per computer."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


class _HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Each kernel optimises and assembles the helpers that it calls. Doing so for each on its own would be wasted."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


class _HelperCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: None, *others: Any) -> None:
        super().__init__(typing, target, _HelperLibrary(target.codegen(), "helper"), *others)


def helper(function: Function, **options: bool) -> Function:
    """Called from kernels only."""
    compiled = numba.njit(no_cpython_wrapper=True, pipeline_class=_HelperCompiler, **_OPTIONS, **options)(function)
    template_for = compiled.get_call_template
    # Or numba would compile it again for each constant that it is called with.
    compiled.get_call_template = lambda kinds, named: template_for(tuple(map(unliteral, kinds)), named)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A helper in a hot loop, which must be merged into it for the loop to be fast."""
    return helper(function, forceinline=True)


def merged(function: Function) -> Function:
    """The inlined twin of a helper that is too large to inline everywhere."""
    return inlined(cast(Any, function).py_func)  # type: ignore[no-any-return]


for _function in (
    arithmetic.clamp,
    arithmetic.floor,
    arithmetic.sine_and_cosine,
    arithmetic.whole_power,
    arithmetic.exponential,
    arithmetic.logarithm,
    arithmetic.power,
    arithmetic.operate,
):
    register_jitable(**_OPTIONS)(_function)
