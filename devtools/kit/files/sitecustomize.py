"""The kit's Python runs this as it starts, before any program."""

import ctypes
import os
import shlex
import sys
from collections.abc import Mapping

# What Intel's and AMD's processors have had for as long as they have had AVX2.
FEATURES = ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "popcnt")
# The rest of what the name "haswell" would allow.
_LEFT_OUT = ("fsgsbase", "invpcid", "pclmul", "rdrnd", "xsaveopt")
_CLOSE_ON_EXEC = 1
_LOADER = "/lib64/ld-linux-x86-64.so.2"


def engine_settings(folder: str, processor: Mapping[str, bool]) -> dict[str, str]:
    """With none, the engine is compiled for this processor, into the user's own cache."""
    if not all(processor.get(name) for name in FEATURES):
        return {}
    features = [f"+{name}" for name in FEATURES] + [f"-{name}" for name in _LEFT_OUT]
    return {"SGSANDBOX_KIT_ENGINE": folder, "NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ",".join(features)}


def _set_environment() -> None:
    """Workers inherit it."""
    from llvmlite.binding import get_host_cpu_features

    if sys.flags.isolated:  # keeps workers, too, away from the modules of any other Python
        for name in [name for name in os.environ if name.startswith("PYTHON")]:
            del os.environ[name]
        os.environ.update(PYTHONNOUSERSITE="1", PYTHONSAFEPATH="1")
    engine = os.path.join(sys.prefix, "engine")  # noqa: PTH118
    os.environ.update(engine_settings(engine, get_host_cpu_features()), SGSANDBOX_KIT=sys.prefix)


def _executable_in_memory() -> str:
    """On a FAT32 stick Python is not marked as a program, so workers need a script that hands it to the loader."""
    script = ctypes.CDLL(None).memfd_create(b"python", _CLOSE_ON_EXEC)  # this Python lacks os.memfd_create
    os.write(script, os.fsencode(f'#!/bin/sh\nexec {_LOADER} {shlex.quote(sys.executable)} "$@"\n'))
    return f"/proc/{os.getpid()}/fd/{script}"


def _prepare() -> None:
    if sys.platform == "linux" and not os.access(sys.executable, os.X_OK):
        sys.executable = _executable_in_memory()
    if sys.platform == "win32":
        try:
            ctypes.WinDLL("bcryptprimitives.dll")
        except OSError:  # Wine 8 lacks it
            os.add_dll_directory(rf"{sys.prefix}\wine")
    if os.environ.get("SGSANDBOX_KIT") != sys.prefix:
        _set_environment()


if __name__ == "sitecustomize":
    _prepare()
