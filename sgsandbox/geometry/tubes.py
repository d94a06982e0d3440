"""Smooth closed tubes round the paths of agents, and round strands."""

from typing import NamedTuple

import numpy as np

from sgsandbox.geometry.curves import arc_tangents, cubic, cuts, piece_counts, sharpest_turns
from sgsandbox.geometry.joints import any_across, partners_in_line, tangents_of
from sgsandbox.geometry.meshes import Mesh, skin, unit_vectors
from sgsandbox.geometry.solids import Floats, Integers, Solids
from sgsandbox.geometry.spines import BURIED, LOOPED, ROUND, Spines
from sgsandbox.geometry.strands import Strands, balls_and_rods

_CAP_STEP = np.radians(30.001)  # the most between two rings of a cap
_BURIED_TIP = 0.25  # of the radius. It is off the fork's centre, so that the branches' tips are not one vertex.


class Polyline(NamedTuple):
    points: Floats  # (n, 3), no two in a row alike
    width: Floats  # (n,)
    color: Floats  # (n, 3) sRGB


def without_pauses(polyline: Polyline) -> Polyline:
    moved = np.r_[True, np.abs(np.diff(polyline.points, axis=0)).max(axis=1, initial=0) > 1e-9]
    return Polyline(*(np.asarray(column, float)[moved] for column in polyline))


def smoothed(polyline: Polyline) -> Polyline:
    """A cubic curve through the same points, with more points where it turns sharply."""
    points, steps = polyline.points, np.diff(polyline.points, axis=0)
    headings, partners = unit_vectors(steps), partners_in_line(len(steps))
    step, along = cuts(piece_counts(sharpest_turns(headings, partners)))
    lengths = np.linalg.norm(steps, axis=1, keepdims=True)
    curve = cubic(points[step], steps[step], lengths[step], arc_tangents(headings, partners)[step], along[:, None])
    places, rows = np.r_[step + along, len(steps)], np.arange(len(points))
    values = np.column_stack([np.interp(places, rows, each) for each in (polyline.width, *polyline.color.T)])
    return without_pauses(Polyline(np.vstack([curve, points[-1]]), values[:, 0], values[:, 1:]))


def spine_of(polyline: Polyline) -> Spines:
    points, headings = polyline.points, unit_vectors(np.diff(polyline.points, axis=0))
    of_ends = tangents_of(headings, partners_in_line(len(headings)))
    tangents, starts = np.vstack([of_ends[:, 0], of_ends[-1, 1]]), np.array([0, len(points)])
    endings = np.full((1, 2), ROUND)
    return Spines(points, polyline.width / 2, polyline.color, tangents, np.zeros(len(points)), starts, endings)


def tube_counts(spines: Spines, sides: int) -> tuple[int, int]:
    """Of vertices and of triangles."""
    loops = np.count_nonzero(spines.endings[:, 0] == LOOPED)
    on_rings = int(len(spines.points) - loops + _caps(spines)[0].sum()) * sides
    return on_rings + 2 * int(len(spines.endings) - loops), 2 * on_rings


def tubes(spines: Spines, sides: int) -> tuple[Mesh, Integers]:
    """One closed surface for each line, and the point that each vertex belongs to."""
    tips, is_loop = _tips(spines), spines.endings[:, 0] == LOOPED
    rings, latitudes, ring_counts = _rings(spines)
    across = _untwisted(spines)[rings, None]
    tangents, latitudes = spines.tangents[rings, None], latitudes[:, None, None]
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    outward = np.cos(angles) * across + np.sin(angles) * np.cross(tangents, across)
    normals = np.cos(latitudes) * outward + np.sin(latitudes) * tangents
    poles = spines.tangents[tips[~is_loop].T] * np.array([-1, 1])[:, None, None]
    normals = np.vstack([normals.reshape(-1, 3), *poles])
    owners = np.r_[np.repeat(rings, sides), tips[~is_loop].T.ravel()]
    # A buried ring must not show through the flat sides of the tube that it is in.
    radius, buried = spines.radius.copy(), spines.endings == BURIED
    radius[tips[buried]] *= np.cos(np.pi / sides)
    reach = radius[owners]
    reach[len(rings) * sides :][buried[~is_loop].T.ravel()] *= _BURIED_TIP
    vertices = spines.points[owners] + normals * reach[:, None]
    return Mesh(vertices, normals, skin(ring_counts, sides, is_loop)), owners


def beads(polyline: Polyline, template: int) -> tuple[Solids, Solids]:
    """The tube as spheres and cylinders, which can be fused even where it passes through itself."""
    rows = np.arange(len(polyline.points))
    chain = Strands(polyline.points, polyline.width / 2, polyline.color, np.column_stack([rows[:-1], rows[1:]]))
    return balls_and_rods(chain, template)


def _tips(spines: Spines) -> Integers:
    """(k, 2): the first and the last point of each line."""
    return np.stack([spines.starts[:-1], spines.starts[1:] - 1], axis=1)


def _caps(spines: Spines) -> tuple[Integers, Floats]:
    """(k, 2): how many rings each cap has, and the latitude from one to the next, going outward."""
    spans = np.array([-np.pi, np.pi]) / 2 - spines.latitudes[_tips(spines)]
    steps = np.where(spines.endings == ROUND, np.ceil(np.abs(spans) / _CAP_STEP), 1).astype(int)
    return steps - 1, spans / steps


def _rings(spines: Spines) -> tuple[Integers, Floats, Integers]:
    """The point and the latitude of each ring, and how many rings each line has."""
    (first, last), (on_caps, steps) = _tips(spines).T, _caps(spines)
    counts = last - first + (spines.endings[:, 0] != LOOPED) + on_caps.sum(axis=1)
    lines = np.repeat(np.arange(len(counts)), counts)
    places = np.arange(len(lines)) + (first - on_caps[:, 0] - (np.cumsum(counts) - counts))[lines]
    rings = places.clip(first[lines], last[lines])
    beyond = places - rings
    return rings, spines.latitudes[rings] + np.abs(beyond) * steps[lines, (beyond > 0).astype(int)], counts


def _untwisted(spines: Spines) -> Floats:
    """A direction across each tangent, each carried to the next by the smallest rotation."""
    tangents, (first, last) = spines.tangents, _tips(spines).T
    across = any_across(tangents)
    beside = np.cross(tangents, across)
    halfway = unit_vectors(tangents[:-1] + tangents[1:])
    carried = across[:-1] - 2 * np.einsum("ij,ij->i", across[:-1], halfway)[:, None] * halfway
    slips = np.arctan2(np.einsum("ij,ij->i", carried, beside[1:]), np.einsum("ij,ij->i", carried, across[1:]))
    angles = np.r_[0, np.cumsum(slips)]
    # A loop comes back turned, which is undone evenly along it.
    twists = np.where(spines.endings[:, 0] == LOOPED, (angles[last] - angles[first] + np.pi) % (2 * np.pi) - np.pi, 0)
    lines = np.repeat(np.arange(len(first)), last - first + 1)
    angles -= angles[first][lines] + (np.arange(len(lines)) - first[lines]) * (twists / (last - first))[lines]
    turned: Floats = np.cos(angles)[:, None] * across + np.sin(angles)[:, None] * beside
    return turned
