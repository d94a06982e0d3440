"""A script for the new kit's own Python, which fills the kit's `engine` folder."""

import os
import pkgutil
import shutil
import sys
from importlib import import_module
from pathlib import Path

import sgsandbox
from sgsandbox.kernels import cache, jit
from sgsandbox.world.kernel_examples import compile_all


def compile_engine() -> None:
    if not (engine := os.environ.get("SGSANDBOX_KIT_ENGINE")):
        sys.exit("Building a kit needs a processor with AVX2.")
    # This finds every kernel, and fails if the kit lacks a library.
    for module in pkgutil.walk_packages(sgsandbox.__path__, "sgsandbox."):
        import_module(module.name)
    compile_all()
    if lacking := set(jit.KERNELS) - cache.cached_names():
        sys.exit(f"These kernels were not compiled: {', '.join(sorted(lacking))}")
    shutil.copytree(cache.writable_folder(), Path(engine, cache.writable_folder().name))


if __name__ == "__main__":
    compile_engine()
