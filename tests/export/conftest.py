"""Fusing a solid, and checking it after a round trip through STL."""

import numpy as np
import pytest
import trimesh

from sgsandbox.export import writing
from sgsandbox.export.output import resolve
from sgsandbox.geometry.fusion import distance_field, fusing


@pytest.fixture(params=["exact", "field"])
def tolerance(request, monkeypatch):
    """Runs a test by both methods, and gives the fraction by which a volume may be off."""
    if request.param == "exact":
        return 1e-3
    monkeypatch.setattr(fusing, "MOST_EXACT_TRIANGLES", 0)
    monkeypatch.setattr(distance_field, "_NODES", 250_000)
    return 0.06


def assert_manifold(surface):
    """Closed and wound alike, with one fan of triangles round each vertex."""
    assert surface.is_watertight and surface.is_winding_consistent
    pairs, links = surface.face_adjacency, []
    for shared in surface.face_adjacency_edges.T:
        links.append(pairs * 3 + (surface.faces[pairs] == shared[:, None, None]).argmax(axis=2))
    fans = trimesh.graph.connected_component_labels(np.vstack(links), surface.faces.size)
    assert fans.max() + 1 == len(surface.vertices)


@pytest.fixture
def fuse(tmp_path):
    def written(source, **options):
        notes = writing.write(source, resolve(tmp_path / "w.stl", dict(solid=True, **options)))
        surface = trimesh.load(tmp_path / "w.stl")
        assert_manifold(surface)
        assert np.cross(*np.diff(surface.triangles, axis=1).transpose(1, 0, 2)).any(axis=1).all()
        return surface, " ".join(notes)

    return written
