"""A world's source with a camera that fills the picture with what grew, wherever the grammar's own one points."""

from dataclasses import replace

import numpy as np

from sgsandbox.export.image.scene_setup import set_up_scene
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.source import ExportSource
from sgsandbox.geometry.solids import Solids
from sgsandbox.grammar.schema.film_time import END
from sgsandbox.grammar.schema.look import CameraSettings

_BULK = 0.9  # the share of the things that says how large the whole is
_STRAY = 3.0  # times as far from the middle as those


def closely_framed(source: ExportSource, size: tuple[int, int]) -> ExportSource:
    """The direction stays the grammar's, unless it looks up from inside the artefact."""
    still = source.grammar.camera.at(END)
    is_inside = still.distance is not None and still.viewpoint.elevation < 0
    free = replace(still, target=None, distance=None, focus=None, elevation=None if is_inside else still.elevation)
    setup = set_up_scene(_seen_by(source, free), ExportOptions(), size, None)
    camera = setup.camera.framing(_without_strays(setup.framed), size[0] / size[1])
    fitted = {key: getattr(camera, key) for key in ("target", "distance", "elevation", "orthographic")}
    return _seen_by(source, replace(free, **fitted))


def _seen_by(source: ExportSource, camera: CameraSettings) -> ExportSource:
    return source._replace(grammar=replace(source.grammar, camera=camera))


def _without_strays(solids: Solids) -> Solids:
    if len(solids.center) == 0:
        return solids
    gaps = np.linalg.norm(solids.center - np.median(solids.center, axis=0), axis=1)
    return solids.select(gaps <= _STRAY * np.quantile(gaps + solids.size.max(axis=1), _BULK, method="lower"))
