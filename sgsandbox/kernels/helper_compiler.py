"""Compiling helpers only as far as the kernels that call them need, which more than halves the first compilation.

This uses numba's inner interfaces. If they have moved, importing it fails, and all get plain `njit`.
"""

import inspect
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite import binding as llvm
from numba.core import types
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler import Compiler, Flags
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target
from numba.core.types.functions import BaseFunction
from numba.core.types.misc import unliteral
from numba.np import arrayobj

# Each method that is called or replaced here, with the parameters that it must begin with.
_INTERFACES = (
    (JITCodeLibrary, "__init__", ["self", "codegen", "name"]),
    (JITCodeLibrary, "_optimize_functions", ["self", "ll_module"]),
    (JITCodeLibrary, "_optimize_final_module", ["self"]),
    (JITCodeLibrary, "_finalize_final_module", ["self"]),
    (JITCodeLibrary, "get_pointer_to_function", ["self", "name"]),
    (JITCPUCodegen, "_module_pass_manager", ["self"]),
    (JITCPUCodegen, "_pass_builder", ["self"]),
    (Compiler, "__init__", ["self", "typingctx", "targetctx", "library"]),
    (Compiler, "define_pipelines", ["self"]),
    (BaseFunction, "get_call_type", ["self", "context", "args", "kws"]),
    (Dispatcher, "get_call_template", ["self", "args", "kws"]),
    (Flags, "values", ["self"]),
    (arrayobj, "fix_integer_index", ["context", "builder", "idxty", "idx", "size"]),
)
for _owner, _name, _first in _INTERFACES:
    if (
        not hasattr(_owner, _name)
        or list(inspect.signature(getattr(_owner, _name)).parameters)[: len(_first)] != _first
    ):
        raise ImportError(f"numba's {_owner.__name__}.{_name} has changed")

# numba's passes for what no kernel has: closures, `with`, expressions of arrays, and inlining before LLVM's.
_NEEDLESS = (
    "with_lifting",
    "inline_closure_likes",
    "make_function_op_code_to_jit_function",
    "inline_inlinables",
    "inline_overloads",
    "dead_branch_prune",
    "rewrite_semantic_constants",
    "nopython_rewrites",
)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Only enough to make them small. The kernel is optimised as a whole."""
        module.data_layout = self._codegen._data_layout  # noqa: SLF001
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())  # noqa: SLF001


class _HelperLibrary(_Library):
    """Each kernel optimises and assembles the helpers that it calls. Doing so for each on its own would be wasted."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        """Without numba's first round, which is for reference counts."""
        passes, builder = self._codegen._module_pass_manager()  # noqa: SLF001
        passes.run(self._final_module, builder)


class _ShortCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in _NEEDLESS]
        pipeline.finalize()
        return [pipeline]


class _HelperCompiler(_ShortCompiler):
    def __init__(self, typing: Any, target: Any, library: None, *others: Any) -> None:
        super().__init__(typing, target, _HelperLibrary(target.codegen(), "helper"), *others)


class KernelCompiler(_ShortCompiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        library = _KernelLibrary(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)


def compile_helper(function: Callable[..., Any], **options: object) -> Any:
    compiled = numba.njit(no_cpython_wrapper=True, pipeline_class=_HelperCompiler, **options)(function)
    template_for = compiled.get_call_template
    # Or numba would compile it again for each constant that it is called with.
    compiled.get_call_template = lambda kinds, named: template_for(tuple(map(unliteral, kinds)), named)
    return compiled


def compile_only_kernels() -> None:
    """Treats numba's own functions, such as `min`, as helpers. No other code in this process can use numba then."""
    target = cpu_target.target_context
    target.refresh()
    target.codegen()._library_class = _HelperLibrary  # noqa: SLF001
    llvm.set_option("", "-unroll-runtime=false")  # the loops are short, so that only adds branches and compiling
    # No kernel counts from the end of an array, and allowing for it takes four instructions at every index.
    arrayobj.fix_integer_index = lambda context, builder, kind, index, size: context.cast(
        builder, index, kind, types.intp
    )
    # numba compares flags at every call that it types, and reads them one by one for that.
    defaults = {name: option.default for name, option in Flags.options.items()}
    Flags.values = lambda flags: defaults | flags._values  # noqa: SLF001
    Flags.__hash__ = lambda flags: 0
    # It would work these out anew at every use.
    type(target).get_abi_sizeof = staticmethod(cache(target.get_abi_sizeof))
    type_of_call = BaseFunction.get_call_type
    known = cache(lambda function, context, kinds, named: type_of_call(function, context, kinds, dict(named)))
    BaseFunction.get_call_type = lambda function, context, kinds, named: known(  # type: ignore[method-assign, assignment]
        function, context, tuple(kinds), tuple(dict(named).items())
    )
