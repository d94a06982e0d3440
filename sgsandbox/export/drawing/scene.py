"""What a drawing shows, and the view at the scale that fills the paper."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.errors import InputError
from sgsandbox.export.drawing.bodies import MESH, boxes_of, boxes_round, is_in_view, of_solids
from sgsandbox.export.drawing.sheet import fit
from sgsandbox.export.drawing.view import View
from sgsandbox.export.image.scene_setup import has_ground, set_up_scene
from sgsandbox.export.mesh.selection import polylines_of
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import Output
from sgsandbox.export.source import ExportSource
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.solids import Floats, Solids, half_extents
from sgsandbox.geometry.spines import Spines, spines_of
from sgsandbox.geometry.strands import Strands
from sgsandbox.geometry.tubes import Polyline, spine_of
from sgsandbox.render.framing import DIRECTIONS, strand_boxes


class LineScene(NamedTuple):
    """In the world's space. An *owner* is a template or a kind of link, as a row of `names`."""

    options: ExportOptions
    view: View
    names: list[str]
    is_opaque: NDArray[np.bool_]  # by owner
    solids: Solids
    spines: list[tuple[int, Spines]]  # of strands and paths, with their owners
    user_meshes: list[Mesh]
    has_ground: bool  # that hides what is beneath it

    def mesh(self, shape: int, detail: int) -> Mesh:
        return self.user_meshes[shape - len(SHAPES)] if shape >= len(SHAPES) else unit_mesh(SHAPES[shape], detail)


def nothing_to_draw(options: ExportOptions) -> InputError:
    among = f" among {', '.join(options.templates)}" if options.templates else ""
    return InputError(f"There is nothing to draw: no thing with a shape{among} is in view. Grow more, or name a view.")


def scene_of(source: ExportSource, output: Output) -> LineScene:
    grammar, options = source.grammar, output.options
    names = [*grammar.templates, *grammar.links]
    opacity = np.array([grammar.materials[name].opacity for name in names])
    is_chosen = np.isin(names, list(options.templates) or names) & (opacity > 0)
    solids = source.solids()
    solids = solids.select(is_chosen[solids.template] & (np.count_nonzero(solids.size > 0, axis=1) >= 2))
    strands = {kind: each for kind, each in source.strands().items() if is_chosen[names.index(kind)]}
    paths = {name: _spines(each, options) for name, each in polylines_of(source, options).items()}
    of_paths = strand_boxes(Strands(*each[:3], np.zeros((0, 2), int)) for each in paths.values())
    chosen = source._replace(solids=lambda: solids, strands=lambda: strands, ground_overlays=list)
    setup = set_up_scene(chosen, options, output.size, source.camera, extra_solids=of_paths, is_shaded=False)
    camera, spines = setup.camera, {kind: spines_of(each) for kind, each in setup.strands.items()} | paths
    is_above = bool(camera.elevation >= 0 if camera.orthographic else camera.eye[2] > 0)
    scene = LineScene(
        options,
        View(camera, output.size[0] / output.size[1], 1000 / camera.distance),
        names,
        opacity == 1,
        solids,
        [(names.index(name), each) for name, each in spines.items()],
        list(grammar.shapes.values()),
        is_above and has_ground(setup.grammar),
    )
    return _fitted(scene)


def _spines(polylines: list[Polyline], options: ExportOptions) -> Spines:
    parts = [spine_of(each._replace(width=each.width * (options.paths == "tubes"))) for each in polylines]
    points, radius, color, tangents, latitudes, _, endings = map(np.concatenate, zip(*parts, strict=True))
    starts = np.cumsum([0, *(len(each.points) for each in parts)])
    return Spines(points, radius, color, tangents, latitudes, starts, endings)


def _fitted(scene: LineScene) -> LineScene:
    """Without the solids that are out of view, and at the scale at which the rest fills the paper."""
    view, solids, boxes = scene.view, scene.solids, _solid_boxes(scene)
    shows = is_in_view(boxes, view)
    if scene.has_ground:
        shows &= solids.center[:, 2] + half_extents(solids)[:, 2] > 0
    places = [boxes[shows, :, :2].reshape(-1, 2)]
    for _, spines in scene.spines:
        points = view.from_world(spines.points)
        places.append(view.places(points[points[:, 2] > view.near]))
    if not sum(map(len, places)):
        raise nothing_to_draw(scene.options)
    extent = np.ptp(np.vstack(places).clip(*view.frame), axis=0).clip(1e-4 * view.frame[1, 1])
    view = view._replace(scale=view.scale * fit(extent, scene.options).scale)
    return scene._replace(view=view, solids=solids.select(shows))


def _solid_boxes(scene: LineScene) -> Floats:
    bodies = of_solids(scene.solids, scene.solids.template, scene.view)
    boxes, is_mesh = np.empty((len(bodies.kind), 2, 3)), bodies.kind == MESH
    boxes[~is_mesh] = boxes_of(bodies.select(~is_mesh), scene.view)
    for shape in np.unique(scene.solids.shape[is_mesh]):
        vertices, own = scene.mesh(shape, 1).vertices, np.flatnonzero(scene.solids.shape == shape)
        outermost = vertices[np.unique([(vertices @ direction).argmax() for direction in DIRECTIONS])]
        for rows in np.array_split(own, 1 + len(own) // 10_000):
            boxes[rows] = boxes_round(bodies.select(rows).placed(outermost), scene.view)
    return boxes
