"""What a picture shows, and from where."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import warn_at_caller
from sgsandbox.export.image.unused_settings import warn_of_unused
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.source import ExportSource, drawn_strands
from sgsandbox.geometry.solids import Floats, GroundOverlay, Solids, half_extents, joined
from sgsandbox.geometry.strands import Strands
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema.film_time import END
from sgsandbox.grammar.schema.lighting import in_full
from sgsandbox.grammar.schema.look import OPTICS, CameraSettings
from sgsandbox.render.camera import Camera, bounds
from sgsandbox.render.framing import DIRECTIONS, boxes_to_frame, is_among, strand_boxes


class SceneSetup(NamedTuple):
    grammar: Grammar  # with the look and the view that the options ask for
    solids: Solids
    strands: dict[str, Strands]  # as they are drawn
    ground_overlays: list[GroundOverlay]
    shadow_bounds: Floats | None  # the box that shadows cover
    camera: Camera
    size: tuple[int, int]
    transparent: bool
    is_fine: bool
    framed: Solids  # what the camera has room for


def _styled(grammar: Grammar, options: ExportOptions) -> Grammar:
    """A view in the options keeps the grammar's lens."""
    look, camera = options.look or grammar.look, grammar.camera
    if options.look and not isinstance(grammar.look, str):
        message = f"The look {options.look} replaces the grammar's own settings. To keep them, set look.preset instead."
        warn_at_caller(message)
    if options.view:
        camera = CameraSettings(
            view=options.view, follow=camera.follow, **{key: getattr(camera, key) for key in OPTICS}
        )
    if in_full(look).preset == "pixel" and (camera.orthographic, camera.at(END).distance, camera.lens) == (
        None,
        None,
        None,
    ):
        camera = replace(camera, orthographic=True)
    return replace(grammar, look=look, camera=camera)


def has_ground(grammar: Grammar) -> bool:
    return bool(grammar.world.ground) and not grammar.world.wraps and in_full(grammar.look).ground != "none"


def _above_ground(grammar: Grammar, solids: Solids) -> Solids:
    if not has_ground(grammar) or grammar.camera.viewpoint.elevation < 0:
        return solids
    return solids.select(solids.center[:, 2] + half_extents(solids)[:, 2] > 0)


def _main_part(grammar: Grammar, solids: Solids, of_strands: Solids) -> Solids:
    """The blocks and what lies among the strands, or all solids if other agents outnumber what was built."""
    is_block = np.array([not template.is_agent for template in grammar.templates.values()], bool)[solids.template]
    is_built = is_block | is_among(solids, of_strands)
    return solids.select(is_built) if is_built.sum() + len(of_strands.shape) >= (~is_built).sum() else solids


def extreme_solids(source: ExportSource) -> Solids:
    """A few solids that have about the same extent in any view as all the solids to frame."""
    grammar, of_strands = source.grammar, strand_boxes(drawn_strands(source.grammar, source.strands()).values())
    shown = _above_ground(grammar, joined([_main_part(grammar, source.solids(), of_strands), of_strands]))
    return extremes_of(boxes_to_frame(shown, grammar.shapes.values(), source.ground_overlays()))


def extremes_of(solids: Solids) -> Solids:
    if len(solids.shape) <= len(DIRECTIONS):
        return solids
    centers, radii = solids.center.astype(np.float32), solids.size.max(axis=1).astype(np.float32) / 2
    return solids.select(np.unique([(centers @ direction + radii).argmax() for direction in DIRECTIONS]))


def _in_sight(grammar: Grammar, boxes: Solids, what: str) -> Solids:
    """Warns if the ground hides many. `what` names them, given their number and their share."""
    shown = _above_ground(grammar, boxes)
    if 4 * (hidden := len(boxes.shape) - len(shown.shape)) > len(boxes.shape):
        named = what.format(count=hidden, share=hidden / len(boxes.shape))
        warn_at_caller(f"The ground hides {named}. To see them, set world.ground to false.")
    return shown


def set_up_scene(
    source: ExportSource,
    options: ExportOptions,
    size: tuple[int, int],
    camera: Camera | None,
    *,
    extra_solids: Solids | None = None,
    turntable: bool = False,
    is_shaded: bool = True,
) -> SceneSetup:
    """A view in the options comes before `camera`, and that before the grammar's.

    The frame has room for `extra_solids`, and with `turntable` for every side of the artefact.
    """
    grammar, solids, ground_overlays = _styled(source.grammar, options), source.solids(), source.ground_overlays()
    strands, camera = drawn_strands(grammar, source.strands()), None if options.view else camera
    framed, of_strands = solids, strand_boxes(strands.values())
    if camera is None:
        framed = _in_sight(grammar, _main_part(grammar, solids, of_strands), "{count:,} things")
        of_strands = _in_sight(grammar, of_strands, "{share:.0%} of the strands")
    framed = boxes_to_frame(joined([framed, of_strands]), grammar.shapes.values(), ground_overlays)
    if extra_solids is not None:
        framed = joined([framed, extra_solids])
    shadow_bounds = bounds(framed) if len(framed.shape) else None
    camera = camera or Camera.of(grammar, framed, size[0] / size[1], turntable=turntable)
    if is_shaded:
        warn_of_unused(grammar, camera, options)
    return SceneSetup(
        grammar,
        solids,
        strands,
        ground_overlays,
        shadow_bounds,
        camera,
        size,
        options.transparent,
        options.quality == "fine",
        framed,
    )
