"""Finding good artefacts: recording, sweeps, search and breeding. The names in `__all__` are public."""

from typing import TYPE_CHECKING

from sgsandbox.interrupts import import_whole

if TYPE_CHECKING:
    from sgsandbox.explore.evolving import evolve
    from sgsandbox.explore.recording import record
    from sgsandbox.explore.sweeping import sweep

__all__ = ["evolve", "record", "sweep"]
_MODULES = {"evolve": "evolving", "record": "recording", "sweep": "sweeping"}


def __getattr__(name: str) -> object:
    # These bring numba with them, and the command line reads this package's options just to print its help.
    if name in _MODULES:
        return getattr(import_whole(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
