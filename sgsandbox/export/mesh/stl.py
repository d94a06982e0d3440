"""Binary STL: bare triangles, with z up."""

from pathlib import Path

import numpy as np

from sgsandbox.export.mesh.model import Z_UP, MeshModel, SizeLimit
from sgsandbox.files import replacing
from sgsandbox.geometry.fusion.bodies import slices
from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.topology import area_vectors

_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
_TRIANGLES_AT_ONCE = 100_000


def byte_count(model: MeshModel) -> int:
    return 50 * size_limit(model).needed


def size_limit(model: MeshModel) -> SizeLimit:
    return SizeLimit(sum(part.element_count for part in model.parts), 2**32 - 1, "triangles")


def write(model: MeshModel, path: Path) -> None:
    with replacing(path) as stream:
        # A header that began with "solid" would be read as ASCII STL.
        stream.write(b"sgsandbox".ljust(80) + size_limit(model).needed.to_bytes(4, "little"))
        for part in model.parts:
            for patch in model.patches(part, Z_UP):
                for rows in slices(len(patch.elements), _TRIANGLES_AT_ONCE):
                    model.report()
                    corners = patch.vertices.take(patch.elements[rows], axis=1)
                    facets = np.zeros(corners.shape[:2], _FACET)
                    facets["normal"], facets["corners"] = unit_vectors(area_vectors(corners)), corners
                    stream.write(facets.tobytes())
