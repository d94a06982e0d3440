"""What is to be fused: placed meshes and strands."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from sgsandbox.geometry.fusion.bodies import ProgressCallback, bounds, packed
from sgsandbox.geometry.fusion.capsules import capsule_triangles, capsules_of
from sgsandbox.geometry.fusion.thickening import ClosedMeshes, closed_meshes_of, decompose
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, Solids
from sgsandbox.geometry.strands import Strands

MeshInstances = tuple[Mesh, Solids]  # a mesh, and the places of its copies


class Stock:
    """Its closed meshes are made anew for each pass, so that memory stays small. `sides` are those of a strand."""

    def __init__(self, groups: list[MeshInstances], strands: list[Strands], sides: int) -> None:
        # Measured from one of their own, they keep their precision however far from the origin they grew.
        first = groups[0][1].center[0] if groups else strands[0].points[strands[0].segments[0, 0]]
        self.origin: Floats = first.astype(float)
        self._groups = [(mesh, solids._replace(center=solids.center - self.origin)) for mesh, solids in groups]
        self._strands = [each._replace(points=each.points - self.origin) for each in strands]
        self._sides = sides
        self._decomposed = [(decompose(mesh), solids, packed(solids.color)) for mesh, solids in self._groups]
        self.triangle_count = sum(parts.triangle_count * len(colors) for parts, _, colors in self._decomposed)
        self.triangle_count += len(capsule_triangles(sides)) * sum(len(each.segments) for each in strands)

    @property
    def thinnest(self) -> float:
        """The least size of a solid, or the least diameter of a strand."""
        widths = [solids.size for _, solids in self._groups] + [
            2 * each.radius[each.segments] for each in self._strands
        ]
        return min(float(each.min(initial=np.inf)) for each in widths)

    def closed_meshes(self, least: float, progress: ProgressCallback, margin: float = 0) -> Iterator[ClosedMeshes]:
        done = 0
        for closed_meshes in chain(
            *(closed_meshes_of(*each, least, margin) for each in self._decomposed),
            *(capsules_of(each, self._sides, least, margin) for each in self._strands),
        ):
            progress(done / self.triangle_count)
            done += len(closed_meshes.vertices) * len(closed_meshes.triangles)
            yield closed_meshes

    def extent(self, least: float, progress: ProgressCallback) -> Floats:
        """(3,) the sides of the box round it."""
        low, high = bounds(closed_meshes.vertices for closed_meshes in self.closed_meshes(least, progress))
        return np.asarray(high - low)

    def within(self, low: Floats, high: Floats) -> "Stock | None":
        """The solids and segments whose middles lie in a box, or nothing if that is all or none of them."""
        middles = [solids.center for _, solids in self._groups]
        middles += [each.points[each.segments].mean(axis=1) for each in self._strands]
        masks = [np.all((points >= low) & (points <= high), axis=1) for points in middles]
        if all(mask.all() for mask in masks) or not any(mask.any() for mask in masks):
            return None
        groups = [
            (mesh, solids.select(mask)) for (mesh, solids), mask in zip(self._groups, masks, strict=False) if mask.any()
        ]
        strands = [
            each._replace(segments=each.segments[mask])
            for each, mask in zip(self._strands, masks[len(self._groups) :], strict=True)
            if mask.any()
        ]
        fewer = Stock(groups, strands, self._sides)
        fewer.origin = fewer.origin + self.origin
        return fewer
