"""The program that `kernels/compilers.py` starts. It compiles each kernel whose name it reads."""

import gc
import sys
from typing import Any

from numba.core import event

from sgsandbox.kernels import jit
from sgsandbox.kernels.compilers import name_of
from sgsandbox.world.kernel_examples import signatures


class _Reporter(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        pass

    def on_end(self, ended: Any) -> None:
        print(name_of(ended.data["dispatcher"].py_func), flush=True)


def serve() -> None:
    gc.disable()  # nearly all that the compiler makes stays
    if jit.helper_compiler:
        jit.helper_compiler.compile_only_kernels()
    event.register("numba:compile", _Reporter())
    kinds = {name_of(kernel.py_func): signature for kernel, signature in signatures().items()}
    print(*kinds, "", sep="\n", flush=True)
    for name in map(str.strip, sys.stdin):
        jit.KERNELS[name].compile_here(kinds[name])
        print(flush=True)


if __name__ == "__main__":
    serve()
