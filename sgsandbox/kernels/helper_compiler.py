"""Compiling helpers only as far as the kernels that call them need, which halves the first compilation.

This uses numba's inner interfaces. If they have moved, importing it fails, and helpers get plain `njit`.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.dispatcher import Dispatcher
from numba.core.types.misc import unliteral

# Each method that is called or replaced here, with the parameters that it must begin with.
_INTERFACES = (
    (JITCodeLibrary, "__init__", ["self", "codegen", "name"]),
    (JITCodeLibrary, "_optimize_final_module", ["self"]),
    (JITCodeLibrary, "_finalize_specific", ["self"]),
    (JITCodeLibrary, "_get_module_for_linking", ["self"]),
    (Compiler, "__init__", ["self", "typingctx", "targetctx", "library"]),
    (Dispatcher, "get_call_template", ["self", "args", "kws"]),
)
for _owner, _name, _first in _INTERFACES:
    if (
        not hasattr(_owner, _name)
        or list(inspect.signature(getattr(_owner, _name)).parameters)[: len(_first)] != _first
    ):
        raise ImportError(f"numba's {_owner.__name__}.{_name} has changed")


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


def compile_helper(function: Callable[..., Any], **options: object) -> Any:
    compiled = numba.njit(no_cpython_wrapper=True, pipeline_class=_HelperCompiler, **options)(function)
    template_for = compiled.get_call_template
    # Or numba would compile it again for each constant that it is called with.
    compiled.get_call_template = lambda kinds, named: template_for(tuple(map(unliteral, kinds)), named)
    return compiled
