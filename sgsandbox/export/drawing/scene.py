"""What a drawing shows: the chosen things as bodies and lines, at the scale that fills the paper."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.drawing import strands
from sgsandbox.export.drawing.bodies import (
    MESH,
    SLACK,
    PlacedShapes,
    all_of,
    boxes_of,
    boxes_round,
    is_in_view,
    of_solids,
    of_triangles,
)
from sgsandbox.export.drawing.layers import ink_of
from sgsandbox.export.drawing.outlines import Segments, mesh_outlines, outlines_of
from sgsandbox.export.drawing.sheet import fit
from sgsandbox.export.drawing.view import View
from sgsandbox.export.image.scene_setup import has_ground, set_up_scene
from sgsandbox.export.mesh.selection import polylines_of
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import Output
from sgsandbox.export.source import ExportSource
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.solids import Floats, Solids, half_extents, joined
from sgsandbox.geometry.spines import Spines, spines_of
from sgsandbox.geometry.strands import Strands
from sgsandbox.geometry.tubes import spine_of
from sgsandbox.render.framing import DIRECTIONS, strand_boxes

MOST_BODIES = 3_000_000
_SMALL_ANT = 40  # pen widths, below which the coarse mesh will do


class LineScene:
    """The chosen things in the world's space. Their templates and kinds of link are numbered as in `names`."""

    def __init__(self, source: ExportSource, output: Output) -> None:
        grammar, options = source.grammar, output.options
        self.options: ExportOptions = options
        self.names = [*grammar.templates, *grammar.links]
        self._opacity = np.array([grammar.materials[name].opacity for name in self.names])
        is_chosen = np.isin(self.names, list(options.templates) or self.names) & (self._opacity > 0)
        solids = source.solids()
        solids = solids.select(is_chosen[solids.template] & (np.count_nonzero(solids.size > 0, axis=1) >= 2))
        links = {kind: each for kind, each in source.strands().items() if is_chosen[self.names.index(kind)]}
        paths = [
            (self.names.index(name), spine_of(each._replace(width=each.width * (options.paths == "tubes"))))
            for name, polylines in polylines_of(source, options).items()
            for each in polylines
        ]
        of_paths = strand_boxes(Strands(*each[:3], np.zeros((0, 2), int)) for _, each in paths)
        shown = source._replace(solids=lambda: solids, strands=lambda: links, ground_overlays=list)
        setup = set_up_scene(shown, options, output.size, source.camera, extra_solids=of_paths, is_shaded=False)
        self._spines = [(self.names.index(kind), spines_of(each)) for kind, each in setup.strands.items()]
        self._spines += [(owner, _merged([each for own, each in paths if own == owner])) for owner in dict(paths)]
        self._solids, self._meshes = solids, list(grammar.shapes.values())
        self._has_ground = has_ground(setup.grammar) and bool(
            setup.camera.elevation >= 0 if setup.camera.orthographic else setup.camera.eye[2] > 0
        )
        if self._has_ground:
            self._solids = solids.select(solids.center[:, 2] + half_extents(solids)[:, 2] > 0)
        # The paper's scale follows from how large things are in a view at any scale.
        trial = View(setup.camera, output.size[0] / output.size[1], 1000 / setup.camera.distance)
        boxes = self._solid_boxes(trial)
        self._solids = self._solids.select(is_in_view(boxes, trial))
        points = np.vstack([np.zeros((0, 3)), *(each.points for _, each in self._spines)])
        boxes = np.vstack([boxes, boxes_round(trial.from_world(points)[:, None], trial)])
        places = boxes[is_in_view(boxes, trial), :, :2].reshape(-1, 2).clip(*trial.frame)
        if not len(places):
            raise nothing_to_draw(options)
        scale = fit(np.ptp(places, axis=0), options).scale
        self.view = trial._replace(scale=trial.scale * scale)
        self._lowest = min(
            (solids.center[:, 2] - half_extents(solids)[:, 2]).min(initial=0), points[:, 2].min(initial=0)
        )

    def _solid_boxes(self, view: View) -> Floats:
        bodies = of_solids(self._solids, self._solids.template, view)
        boxes = np.empty((len(bodies.kind), 2, 3))
        boxes[bodies.kind != MESH] = boxes_of(bodies.select(bodies.kind != MESH), view)
        for shape in np.unique(self._solids.shape[bodies.kind == MESH]):
            vertices, own = self._mesh(shape, is_small=True).vertices, self._solids.shape == shape
            outermost = vertices[np.unique([(vertices @ direction).argmax() for direction in DIRECTIONS])]
            boxes[own] = boxes_round(bodies.select(own).placed(outermost), view)
        return boxes

    def _mesh(self, shape: int, *, is_small: bool) -> Mesh:
        return self._meshes[shape - len(SHAPES)] if shape >= len(SHAPES) else unit_mesh(SHAPES[shape], coarse=is_small)

    def parts(self) -> "Parts":
        view, solids, pen = self.view, self._solids, self.options.pen_width
        bodies = of_solids(solids, ink_of(solids.template, solids.color), view)
        is_opaque, is_mesh = self._opacity[solids.template] == 1, bodies.kind == MESH
        meshes = []
        for shape in np.unique(solids.shape[is_mesh]):
            own = solids.shape == shape
            mesh = self._mesh(shape, is_small=bodies.select(own).sizes.max() < _SMALL_ANT * pen)
            meshes.append((mesh, bodies.select(own), bodies.select(own & is_opaque)))
        count = sum(len(mesh.triangles) * len(own.kind) for mesh, own, _ in meshes) + len(solids.shape)
        if (count := count + 2 * sum(len(each.points) for _, each in self._spines)) > MOST_BODIES:
            raise InputError(
                f"This drawing has {count:,} solids, triangles and pieces of strand, and the limit is {MOST_BODIES:,}. "
                "Choose fewer templates, move the camera closer, or grow fewer steps."
            )
        hiding = [bodies.select(is_opaque & ~is_mesh), *self._ground()]
        for mesh, _, opaque in meshes:
            corners = opaque.placed(mesh.vertices)[:, mesh.triangles].reshape(-1, 3, 3)
            hiding.append(of_triangles(corners, np.repeat(opaque.ink, len(mesh.triangles))))
        drawn = [
            strands.drawn(each, ink_of(np.array(owner), each.color), view, pen, self.options.outline)
            for owner, each in self._spines
        ]
        opaque_strands = [
            each for each, (owner, _) in zip(drawn, self._spines, strict=True) if self._opacity[owner] == 1
        ]
        return Parts(
            all_of([*hiding, *(each.tubes for each in opaque_strands)]),
            all_of([each.ribbons for each in opaque_strands]),
            [each.lines for each in drawn],
            bodies.select(~is_mesh),
            all_of([each.tubes for each in drawn]),
            [(mesh, own) for mesh, own, _ in meshes],
        )

    def _ground(self) -> list[PlacedShapes]:
        """A cube far larger than the view, if anything reaches into it."""
        if not self._has_ground or self._lowest * self.view.scale > -SLACK:
            return []
        side, (x, y, _) = 200 * self.view.camera.distance, self.view.camera.target
        shape, template = np.array([SHAPES.index("cube")]), np.zeros(1, int)
        cube = Solids(
            shape, template, np.array([[x, y, -side / 2]]), np.eye(4)[3:], np.full((1, 3), side), np.eye(3)[:1]
        )
        return [of_solids(joined([cube]), template, self.view)]


class Parts(NamedTuple):
    """In the camera's space."""

    hiding: PlacedShapes
    ribbons: PlacedShapes  # they hide too, but meet nothing in a seam
    lines: list[Segments]  # of strands
    solids: PlacedShapes
    tubes: PlacedShapes
    meshes: list[tuple[Mesh, PlacedShapes]]

    def outlines(self, view: View, pen: float) -> Iterator[Segments]:
        yield from outlines_of(self.solids, view, pen)
        yield from outlines_of(self.tubes, view, pen, rims=False)
        for mesh, bodies in self.meshes:
            yield from mesh_outlines(bodies, mesh, view, pen, is_convex=False)


def _merged(parts: list[Spines]) -> Spines:
    points, radius, color, tangents, latitudes, _, endings = map(np.concatenate, zip(*parts, strict=True))
    starts = np.cumsum([0, *(len(each.points) for each in parts)])
    return Spines(points, radius, color, tangents, latitudes, starts, endings)


def nothing_to_draw(options: ExportOptions) -> InputError:
    among = f" among {', '.join(options.templates)}" if options.templates else ""
    return InputError(f"There is nothing to draw: no thing with a shape{among} is in view. Grow more, or name a view.")
