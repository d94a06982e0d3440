"""A scene as the bodies that hide, and the sources of its lines."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.drawing import strands
from sgsandbox.export.drawing.bodies import MESH, SLACK, PlacedShapes, all_of, of_solids, of_triangles
from sgsandbox.export.drawing.layers import ink_of
from sgsandbox.export.drawing.outlines import Segments, mesh_outlines, outlines_of
from sgsandbox.export.drawing.scene import LineScene
from sgsandbox.export.drawing.view import View
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Solids, half_extents

MOST_BODIES = 2_000_000
_DETAIL_FROM = (0, 15, 40, 80, 160)  # pen widths along the largest ant, for each level of detail


class DrawingParts(NamedTuple):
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


def parts_of(scene: LineScene) -> DrawingParts:
    view, solids, pen = scene.view, scene.solids, scene.options.pen_width
    bodies = of_solids(solids, ink_of(solids.template, solids.color), view)
    is_opaque, is_mesh = scene.is_opaque[solids.template], bodies.kind == MESH
    meshes = []
    for shape in np.unique(solids.shape[is_mesh]):
        own = solids.shape == shape
        detail = int(np.searchsorted(_DETAIL_FROM, bodies.select(own).sizes.max() / pen))
        meshes.append((scene.mesh(shape, detail), own))
    count = np.count_nonzero(~is_mesh) + sum(len(mesh.triangles) * np.count_nonzero(own) for mesh, own in meshes)
    if (count := count + 2 * sum(len(spines.points) for _, spines in scene.spines)) > MOST_BODIES:
        raise InputError(
            f"This drawing has {count:,} solids, triangles and pieces of strand, and the limit is {MOST_BODIES:,}. "
            "Choose fewer templates, move the camera closer, or grow fewer steps."
        )
    hiding, ribbons, drawn = [bodies.select(is_opaque & ~is_mesh), *_ground(scene)], [], []
    for mesh, own in meshes:
        opaque = bodies.select(own & is_opaque)
        corners = opaque.placed(mesh.vertices)[:, mesh.triangles].reshape(-1, 3, 3)
        hiding.append(of_triangles(corners, np.repeat(opaque.ink, len(mesh.triangles))))
    for owner, spines in scene.spines:
        drawn.append(strands.drawn(spines, ink_of(np.array(owner), spines.color), view, pen, scene.options.outline))
        if scene.is_opaque[owner]:
            hiding.append(drawn[-1].tubes)
            ribbons.append(drawn[-1].ribbons)
    return DrawingParts(
        all_of(hiding),
        all_of(ribbons),
        [each.lines for each in drawn],
        bodies.select(~is_mesh),
        all_of([each.tubes for each in drawn]),
        [(mesh, bodies.select(own)) for mesh, own in meshes],
    )


def _ground(scene: LineScene) -> list[PlacedShapes]:
    """A cube far larger than the view, if anything reaches into it."""
    bottoms = [scene.solids.center[:, 2] - half_extents(scene.solids)[:, 2]]
    bottoms += [spines.points[:, 2] - spines.radius * (scene.options.outline is not None) for _, spines in scene.spines]
    if not scene.has_ground or np.concatenate(bottoms).min(initial=0) * scene.view.scale > -SLACK:
        return []
    side, (x, y, _) = 200 * scene.view.camera.distance, scene.view.camera.target
    shape, ink, upright = np.array([SHAPES.index("cube")]), np.full(1, -1), np.array([[0.0, 0, 0, 1]])
    cube = Solids(shape, ink, np.array([[x, y, -side / 2]]), upright, np.full((1, 3), side), np.zeros((1, 3)))
    return [of_solids(cube, ink, scene.view)]
