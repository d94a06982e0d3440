"""Curving strands, and the tubes round them."""

import numpy as np
import pytest
import trimesh

from sgsandbox.geometry import curves
from sgsandbox.geometry.curves import as_drawn, curved
from sgsandbox.geometry.joints import FREE, headings_of, partners_of
from sgsandbox.geometry.spines import BURIED, LOOPED, ROUND, spines_of
from sgsandbox.geometry.tubes import tube_counts, tubes
from tests.strand_shapes import BLUE, FORK, RED, chain, graph, ring
from tests.support import assert_close


def surface_of(strands, sides=32):
    spines = spines_of(strands)
    mesh, _ = tubes(spines, sides)
    assert tube_counts(spines, sides) == (len(mesh.vertices), len(mesh.triangles))
    return trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False)


def depths_in(strands, points):
    """How far each point is inside the union of all the balls along the segments."""
    along = np.linspace(0, 1, 200)[:, None, None]
    ends = np.c_[strands.points, strands.radius][strands.segments]
    balls = ((1 - along) * ends[:, 0] + along * ends[:, 1]).reshape(-1, 4)
    return np.array([(balls[:, 3] - np.linalg.norm(balls[:, :3] - point, axis=1)).max() for point in points])


def test_a_ring_of_few_things_is_curved_into_a_circle_through_them():
    coarse = ring(8)
    smooth = curved(coarse)
    assert_close(smooth.points[:8], coarse.points)
    assert len(smooth.points) > 30 and (np.bincount(smooth.segments.ravel()) == 2).all()
    assert_close(np.linalg.norm(smooth.points - (0, 0, 5), axis=1), 4, 0.02)  # the chords come within 3.7


def test_what_is_straight_gains_no_points():
    assert len(curved(chain([(0, 0, z) for z in range(5)], np.linspace(0.5, 0.1, 5))).points) == 5


def test_radius_and_colour_change_smoothly_and_never_overshoot():
    smooth = curved(chain([(0, 0, z) for z in (0, 3, 6, 9)], [0.1, 0.1, 1, 1], [RED, RED, BLUE, BLUE]))
    order = np.argsort(smooth.points[:, 2])
    heights, radius = smooth.points[order, 2], smooth.radius[order]
    slopes = np.diff(radius) / np.diff(heights)
    assert (slopes >= 0).all() and np.abs(np.diff(slopes)).max() < 0.15  # uncurved, it jumps by 0.3
    assert_close(smooth.color[order, 2], np.interp(heights, (3, 6), (0, 1)), 0.1)


def test_the_thick_way_runs_through_a_fork_and_the_twig_leaves_it_with_a_collar():
    assert partners_of(FORK, headings_of(FORK)[0]).tolist() == [FREE, 2, 1, FREE, FREE, FREE]
    smooth = curved(FORK)
    on_twig = (smooth.points[:, 0] == 0) & (smooth.points[:, 2] >= 6)
    assert smooth.radius[on_twig].max() < 0.17  # halfway along a wedge it is 0.35
    assert sorted(spines_of(smooth).endings.ravel()) == [ROUND, ROUND, ROUND, BURIED]


def test_threads_cross_a_grid_and_a_honeycomb_stays_even():
    for arms, paired in ((4, 4), (3, 0), (5000, 0)):
        angles = np.arange(arms) * 2 * np.pi / arms
        points = np.vstack([np.c_[np.cos(angles), np.sin(angles), 0 * angles], (0, 0, 0)])
        star = graph(points, [(arms, arm) for arm in range(arms)])
        assert (partners_of(star, headings_of(star)[0]) != FREE).sum() == paired


def test_a_crowd_of_segments_gets_a_bounded_number_of_points(monkeypatch):
    zigzag = chain(np.random.default_rng(1).normal(size=(500, 3)).cumsum(axis=0))
    assert len(curved(zigzag).points) > 2500
    monkeypatch.setattr(curves, "_NEW_POINTS", 1000)
    assert len(curved(zigzag).points) == pytest.approx(1500, rel=0.1)


def test_links_with_no_length_or_no_radius_are_not_drawn():
    strands = chain([(0, 0, 0), (0, 0, 0), (0, 0, 1), (0, 0, 2), (0, 0, 3)], [5, 0.2, 0.2, 0, 0])
    drawn = as_drawn(strands, is_curved=False)
    assert drawn.points[drawn.segments][..., 2].tolist() == [[0, 1], [1, 2]] and drawn.radius.max() == 0.2
    assert len(as_drawn(strands._replace(radius=np.zeros(5)), is_curved=True).segments) == 0


def test_a_chain_shares_its_rings_and_a_loop_has_no_ends():
    line, loop = surface_of(chain([(0, 0, z) for z in range(11)]), 8), surface_of(ring(60))
    assert line.is_volume and len(line.vertices) == (11 + 4) * 8 + 2
    assert loop.is_volume and loop.euler_number == 0 and len(loop.vertices) == 60 * 32
    assert loop.volume == pytest.approx(2 * np.pi**2 * 4 * 0.2**2, rel=0.02)


def test_a_knotted_loop_closes_without_a_twist():
    turn = np.arange(120) * 2 * np.pi / 120
    points = np.c_[np.sin(turn) + 2 * np.sin(2 * turn), np.cos(turn) - 2 * np.cos(2 * turn), -np.sin(3 * turn)]
    spines = spines_of(ring(120)._replace(points=points))
    normals = tubes(spines, 8)[0].normals.reshape(120, 8, 3)
    assert spines.endings.tolist() == [[LOOPED, LOOPED]]
    assert (normals * np.roll(normals, 1, axis=0)).sum(axis=2).min() > 0.97


@pytest.mark.parametrize(
    "strands",
    [
        chain([(0, 0, 0), (0, 0, 2)], [1.2, 0.1]),
        chain([(0, 0, 0), (0, 0, 2), (2, 0, 2), (0, 0, 2.1)], [0.3, 0.5, 0.2, 0.3]),
        chain([(0, 0, z) for z in range(5)], [0.1, 0.1, 1.5, 0.1, 0.1]),
        FORK,
    ],
    ids=["cone", "corners", "bead", "fork"],
)
def test_tubes_enclose_what_pictures_show(strands):
    surface = surface_of(strands)
    assert surface.is_volume and depths_in(strands, surface.vertices).min() > -0.002
    reach = strands.radius[:, None]
    assert_close(surface.bounds, [(strands.points - reach).min(axis=0), (strands.points + reach).max(axis=0)], 0.05)


def test_any_graph_makes_closed_tubes():
    random = np.random.default_rng(2)
    for count in (2, 5, 40, 300):
        radius = random.choice([0, 0.05, 0.3, 2], count) + 0.1 * (np.arange(count) < 2)
        points = np.vstack([(0, 0, 0), (1, 0, 0), random.integers(0, 5, (count - 2, 3))])
        strands = graph(points, [(0, 1), (1, 0), *random.integers(0, count, (count, 2))], radius)
        for is_curved in (False, True):
            surface = surface_of(as_drawn(strands, is_curved=is_curved), 6)
            assert np.isfinite(surface.vertices).all() and surface.is_watertight and surface.is_winding_consistent
