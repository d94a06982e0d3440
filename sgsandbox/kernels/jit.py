"""How kernels are compiled.

There is no `fastmath`, which would change the bits between CPUs. Reference counting is off, so a kernel
cannot allocate: its caller brings every array.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy.ma  # noqa: F401  numba would import it in the first call of a kernel, where Ctrl-C is not held
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload, register_jitable

from sgsandbox import arithmetic
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.kernels.cache import KernelCache
from sgsandbox.kernels.compilers import compilers, name_of
from sgsandbox.kernels.intrinsics import never_inline

helper_compiler: Any
try:
    from sgsandbox.kernels import helper_compiler
except ImportError:
    helper_compiler = None

Compilable = TypeVar("Compilable", bound=Callable[..., Any])
# Inside kernels these have attributes that NumPy's own types lack.
Table = Any
Record = Any

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
KERNELS: dict[str, Any] = {}  # by name, of the modules that are imported


def kernel(function: Compilable) -> Compilable:
    """Called from Python. It lets other threads run, and is compiled once per computer."""
    pipeline = {"pipeline_class": helper_compiler.KernelCompiler} if helper_compiler else {}
    compiled = KERNELS[name_of(function)] = numba.njit(nogil=True, **_OPTIONS, **pipeline)(function)
    compiled._cache, compiled.compile_here = KernelCache(name_of(function)), compiled.compile  # noqa: SLF001

    def compile_whole(signature: object) -> object:
        with Uninterrupted(is_long=True):  # LLVM calls back into Python, and drops what is raised there
            if not global_compiler_lock.is_locked():  # or another kernel, which calls this one, is being compiled
                compilers().wait_for([compiled])
            return compiled.compile_here(signature)

    compiled.compile = compile_whole
    return cast(Compilable, compiled)


def helper(function: Compilable, **options: bool) -> Compilable:
    """Called from kernels only."""
    if helper_compiler is None:
        return cast(Compilable, numba.njit(**_OPTIONS, **options)(function))
    return cast(Compilable, helper_compiler.compile_helper(function, **_OPTIONS, **options))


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

_by_series = inlined(arithmetic.operate_by_series)


def _apart(operator: int, left: float, right: float) -> float:
    """Or every formula would begin by loading the constants of every series."""
    never_inline()
    return _by_series(operator, left, right)


overload(arithmetic.operate_by_series, jit_options=_OPTIONS | {"forceinline": False}, strict=False)(
    lambda *kinds: _apart
)
