"""Shapes placed in the camera's space."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.export.drawing.shapes import BALL, FRUSTUM, TRIANGLE, UnitShape, shape_of
from sgsandbox.export.drawing.view import View
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.fusion.bodies import slices
from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Floats, Integers, Solids, rotation_matrices

# In millimetres. A body hides as if it were this much smaller, so that no line on a surface is lost to rounding.
SLACK = 0.01
MESH = TRIANGLE + 1  # the kind of a body that has yet to be split into triangles
_KINDS = {"sphere": BALL, "cylinder": FRUSTUM, "cone": FRUSTUM, "ant": MESH}
_AT_ONCE = 20_000


class PlacedShapes(NamedTuple):
    kind: Integers  # (n,) as `shape_of` takes it, or MESH
    origin: Floats  # (n, 3)
    axes: Floats  # (n, 3, 3), whose columns are the shape's own axes
    taper: Floats  # (n,)
    ink: Integers  # (n,) the row in the drawing's table of templates and colours

    def select(self, which: NDArray[Any] | slice) -> "PlacedShapes":
        return PlacedShapes(*(column[which] for column in self))

    def placed(self, points: Floats) -> Floats:
        """(n, v, 3), from (v, 3) or (n, v, 3) points in the shapes' own space."""
        placed: Floats = points @ self.axes.transpose(0, 2, 1) + self.origin[:, None]
        return placed

    @property
    def sizes(self) -> Floats:
        sizes: Floats = np.sqrt(np.einsum("nij,nij->nj", self.axes, self.axes))
        return sizes


def all_of(parts: list[PlacedShapes]) -> PlacedShapes:
    none = PlacedShapes(np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 3, 3)), np.zeros(0), np.zeros(0, int))
    return PlacedShapes(*map(np.concatenate, zip(none, *parts, strict=True)))


def of_solids(solids: Solids, ink: Integers, view: View) -> PlacedShapes:
    kinds = np.array([*(_KINDS.get(name, number) for number, name in enumerate(SHAPES)), MESH])
    sizes = np.maximum(solids.size.astype(float), SLACK / 10 / view.scale)
    axes = view.turn @ (rotation_matrices(unit_vectors(solids.orientation.astype(float))) * sizes[:, None])
    taper = 0.5 * (solids.shape == SHAPES.index("cone"))
    return PlacedShapes(kinds[np.minimum(solids.shape, len(SHAPES))], view.from_world(solids.center), axes, taper, ink)


def of_triangles(corners: Floats, ink: Integers) -> PlacedShapes:
    """From (n, 3, 3) corners. Those without area are left out."""
    one, other = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    normals = np.cross(one, other)
    axes = np.stack([one, other, unit_vectors(normals)], axis=2)
    found = PlacedShapes(np.full(len(ink), TRIANGLE), corners[:, 0], axes, np.zeros(len(ink)), ink)
    return found.select(np.einsum("ij,ij->i", normals, normals) > 1e-16)


def by_kind(kinds: Integers) -> Iterator[tuple[UnitShape, Integers | slice]]:
    present = np.flatnonzero(np.bincount(kinds))
    for kind in present.tolist():
        yield shape_of(kind), slice(None) if len(present) == 1 else np.flatnonzero(kinds == kind)


def boxes_of(bodies: PlacedShapes, view: View) -> Floats:
    """(n, 2, 3): the lowest and the highest place and depth of each."""
    boxes = np.empty((len(bodies.kind), 2, 3))
    for rows in slices(len(boxes), _AT_ONCE):
        some = bodies.select(rows)
        for shape, own in by_kind(some.kind):
            boxes[rows][own] = boxes_round(some.select(own).placed(shape.hull()), view)
    return boxes


def boxes_round(points: Floats, view: View) -> Floats:
    """As `boxes_of`, from (n, v, 3) points. What reaches behind the eye is taken to be as near as can be."""
    seen = np.ascontiguousarray(np.dstack([view.places(points), points[..., 2]]).transpose(1, 0, 2))
    boxes = np.stack([seen.min(axis=0), seen.max(axis=0)], axis=1)
    if len(close := np.flatnonzero(boxes[:, 0, 2] < view.near)):
        widest = points[close, :, :2] * view.distance / view.near
        boxes[close, 0, :2] = np.minimum(boxes[close, 0, :2], widest.min(axis=1))
        boxes[close, 1, :2] = np.maximum(boxes[close, 1, :2], widest.max(axis=1))
    return boxes


def is_in_view(boxes: Floats, view: View) -> NDArray[np.bool_]:
    low, high = view.frame
    shows: NDArray[np.bool_] = (boxes[:, 1] > (*low, view.near)).all(axis=1) & (boxes[:, 0, :2] < high).all(axis=1)
    return shows


def to_own_space(bodies: PlacedShapes) -> Floats:
    """(n, 3, 4) matrices that take homogeneous points there."""
    inverses = np.linalg.inv(bodies.axes)
    return np.dstack([inverses, -inverses @ bodies.origin[:, :, None]])


def shrunk(bodies: PlacedShapes, view: View) -> PlacedShapes:
    """By `SLACK`. A triangle moves straight away from the eye instead, since a mesh must stay closed."""
    is_triangle, sizes = (bodies.kind == TRIANGLE)[:, None], bodies.sizes
    is_huge = sizes.max(axis=1, keepdims=True) > view.distance  # so its centre says nothing of what shows
    slack = SLACK / np.where(is_huge, 1, view.magnification(bodies.origin[:, 2:]))
    farther = 1 if view.is_flat else 1 + 2 * SLACK / view.distance
    moved = bodies.origin + np.array([0, 0, 2 * SLACK]) if view.is_flat else bodies.origin * farther
    factors = np.where(is_triangle, farther, np.maximum(1 - 2 * slack / sizes, 0.5))
    return bodies._replace(axes=bodies.axes * factors[:, None], origin=np.where(is_triangle, moved, bodies.origin))
