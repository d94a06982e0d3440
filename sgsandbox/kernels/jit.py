"""How kernels are compiled and cached.

There is no `fastmath`, which would change the bits between CPUs. Reference counting is off, so a kernel
cannot allocate: its caller brings every array.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy.ma  # noqa: F401  numba would import it in the first call of a kernel, where Ctrl-C is not held
from numba.extending import register_jitable
from platformdirs import user_cache_path

from sgsandbox import arithmetic
from sgsandbox.interrupts import Uninterrupted

compile_helper: Callable[..., Any] | None
try:
    from sgsandbox.kernels.helper_compiler import compile_helper
except ImportError:
    compile_helper = None

Compilable = TypeVar("Compilable", bound=Callable[..., Any])
# Inside kernels these have attributes that NumPy's own types lack.
Table = Any
Record = Any

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


# Whatever defines a kernel, a helper, or a constant that one of them reads.
SOURCES = (
    "arithmetic.py",
    "engine/fields.py",
    "engine/model.py",
    "engine/state.py",
    "engine/minds/*.py",
    "engine/stages/*.py",
    "grammar/formula.py",
    "grammar/limits.py",
    "grammar/schema/minds.py",
    "kernels/*.py",
    "measures/contacts.py",
    "spatial/*.py",
)


def _cache_folder() -> Path:
    """Named after all kernel sources, since numba misses a change in a function from another file."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for pattern in SOURCES:
        for path in sorted(package.glob(pattern)):
            digest.update(path.read_bytes())
    return Path(numba.config.CACHE_DIR or user_cache_path("sgsandbox")) / digest.hexdigest()[:16]


_CACHE_FOLDER = str(_cache_folder())


def is_first_use() -> bool:
    return not any(Path(_CACHE_FOLDER).rglob("*.nbc"))


def kernel(function: Compilable) -> Compilable:
    """Called from Python. It lets other threads run, and is compiled once per computer."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_folder

    def compile_whole(signature: object, compile: Any = compiled.compile) -> object:
        with Uninterrupted(is_long=True):  # LLVM calls back into Python, and drops what is raised there
            return compile(signature)

    compiled.compile = compile_whole
    return cast(Compilable, compiled)


def helper(function: Compilable, **options: bool) -> Compilable:
    """Called from kernels only."""
    if compile_helper is None:
        return cast(Compilable, numba.njit(**_OPTIONS, **options)(function))
    return cast(Compilable, compile_helper(function, **_OPTIONS, **options))


def inlined(function: Compilable) -> Compilable:
    """A helper in a hot loop, which must be merged into it for the loop to be fast."""
    return helper(function, forceinline=True)


def inlined_copy(function: Compilable) -> Compilable:
    """The inlined twin of a helper that is too large to inline everywhere."""
    return inlined(cast(Any, function).py_func)  # type: ignore[no-any-return]


@inlined
def as_int64(number: int) -> int:
    """Widens a narrow field. A helper is compiled once for each type of argument, and a variable must keep its type."""
    return number + 0


for _function in (
    arithmetic.clamp,
    arithmetic.floor,
    arithmetic.sine_and_cosine,
    arithmetic.whole_power,
    arithmetic.exponential,
    arithmetic.logarithm,
    arithmetic.power,
    arithmetic.arctangent,
    arithmetic.hyperbolic_tangent,
    arithmetic.operate_on_three,
    arithmetic.operate,
):
    register_jitable(**_OPTIONS)(_function)
