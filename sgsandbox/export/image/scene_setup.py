"""What a picture shows, and from where."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import WorldWarning
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.source import ExportSource, built_solids
from sgsandbox.geometry.solids import Floats, GroundOverlay, Solids, half_extents, joined
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema import look
from sgsandbox.render.camera import Camera, bounds
from sgsandbox.render.framing import DIRECTIONS, boxes_to_frame
from sgsandbox.render.looks import LOOKS


class SceneSetup(NamedTuple):
    grammar: Grammar  # with the look and the view that the options ask for
    solids: Solids
    ground_overlays: list[GroundOverlay]
    shadow_bounds: Floats | None  # the box that shadows cover
    camera: Camera
    size: tuple[int, int]
    transparent: bool


def _styled(grammar: Grammar, options: ExportOptions) -> Grammar:
    name, camera = (
        options.look or grammar.look,
        look.CameraSettings(view=options.view) if options.view else grammar.camera,
    )
    if LOOKS[name].pixel_rows and camera.orthographic is None and camera.distance is None:
        camera = replace(camera, orthographic=True)
    return replace(grammar, look=name, camera=camera)


def _above_ground(grammar: Grammar, solids: Solids) -> Solids:
    if not grammar.world.ground or grammar.world.wraps or grammar.camera.viewpoint.elevation < 0:
        return solids
    return solids.select(solids.center[:, 2] + half_extents(solids)[:, 2] > 0)


def _main_part(grammar: Grammar, solids: Solids) -> Solids:
    """The built solids, or all solids if most are agents."""
    built = built_solids(grammar, solids)
    return built if 2 * len(built.shape) >= len(solids.shape) else solids


def extreme_solids(source: ExportSource) -> Solids:
    """A few solids that have about the same extent in any view as all the solids to frame."""
    grammar = source.grammar
    shown = _above_ground(grammar, _main_part(grammar, source.solids()))
    solids = boxes_to_frame(shown, grammar.shapes.values(), source.ground_overlays())
    if len(solids.shape) <= len(DIRECTIONS):
        return solids
    centers, radii = solids.center.astype(np.float32), solids.size.max(axis=1).astype(np.float32) / 2
    return solids.select(np.unique([(centers @ direction + radii).argmax() for direction in DIRECTIONS]))


def _solids_to_frame(grammar: Grammar, solids: Solids) -> Solids:
    chosen = _main_part(grammar, solids)
    shown = _above_ground(grammar, chosen)
    if 4 * (hidden := len(chosen.shape) - len(shown.shape)) > len(chosen.shape):
        message = f"The ground hides {hidden:,} things. To see them, set world.ground to false."
        warnings.warn(message, WorldWarning, stacklevel=2)
    return shown


def set_up_scene(
    source: ExportSource,
    options: ExportOptions,
    size: tuple[int, int],
    camera: Camera | None,
    *,
    extra_solids: Solids | None = None,
    turntable: bool = False,
) -> SceneSetup:
    """A view in the options comes before `camera`, and that before the grammar's.

    The frame has room for `extra_solids`, and with `turntable` for every side of the artefact.
    """
    grammar, solids, ground_overlays = _styled(source.grammar, options), source.solids(), source.ground_overlays()
    camera = None if options.view else camera
    framed = boxes_to_frame(
        solids if camera else _solids_to_frame(grammar, solids), grammar.shapes.values(), ground_overlays
    )
    if extra_solids is not None:
        framed = joined([framed, extra_solids])
    shadow_bounds = bounds(framed) if len(framed.shape) else None
    camera = camera or Camera.of(grammar, framed, size[0] / size[1], turntable=turntable)
    return SceneSetup(grammar, solids, ground_overlays, shadow_bounds, camera, size, options.transparent)
