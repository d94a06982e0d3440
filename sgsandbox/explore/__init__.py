"""Finding good artefacts: recording, sweeps, search and breeding. The names in `__all__` are public."""

from sgsandbox.explore.evolving import evolve
from sgsandbox.explore.recording import record
from sgsandbox.explore.sweeping import sweep

__all__ = ["evolve", "record", "sweep"]
