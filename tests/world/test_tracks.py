"""The ways that agents went, as a replay finds them."""

import numpy as np
import pytest
import trimesh

from sgsandbox.errors import InputError
from sgsandbox.history.edits import Move
from sgsandbox.world import logged_of, tracks
from sgsandbox.world.export_source import export_source
from tests.support import assert_close, grow

BIRD = """
templates: {bird: {flight: {preset: coast}}, crow: {extends: bird}, stone: }
start: [{template: bird, position: [0, 0, 1], velocity: [1, 0, 0]}, stone]
"""


def ways(world):
    return [(track.template, track.points[:, 0].tolist()) for track in export_source(logged_of(world)).tracks()]


def test_tracks_pass_through_every_position_of_every_agent():
    world = grow("templates: {a: {flight: {random: 1}}}\nstart: {template: a, count: 3, spread: 2}")
    positions = [world.things().position]
    for _ in range(8):
        world.step()
        positions.append(world.things().position)
    assert_close([track.points for track in export_source(logged_of(world)).tracks()], np.swapaxes(positions, 0, 1))


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"templates.bird.lifespan": 3}, [(0, [0, 1, 2])]),
        ({"templates.bird.rules": {"when": {"step": 3}, "become": "crow"}}, [(0, [0, 1, 2]), (1, [3, 4, 5])]),
        (
            {"world.bounds": {"min": [-2.5, -9, -9], "max": [2.5, 9, 9], "edge": "wrap"}},
            [(0, [0, 1, 2]), (0, [-2, -1, 0])],
        ),
    ],
)
def test_a_track_ends_at_a_death_a_change_or_a_wrap(overrides, expected):
    assert ways(grow(BIRD, 5, overrides=overrides)) == expected


def test_a_track_does_not_follow_a_drag():
    world = grow(BIRD, 2)
    logged_of(world).apply(Move(0, (20, 0, 1)))
    world.step(2)
    assert ways(world) == [(0, [0, 1]), (0, [20, 21, 22])]


def test_paths_reach_a_mesh_unless_they_are_too_long(tmp_path, monkeypatch):
    world = grow(BIRD, 9)
    world.export(tmp_path / "a.glb", paths="tubes")
    assert_close(trimesh.load(tmp_path / "a.glb").geometry["bird paths"].bounds[:, 0], [0, 9], 0.6)
    monkeypatch.setattr(tracks, "MOST_POINTS", 5)
    with pytest.raises(InputError, match="Use fewer steps or agents"):
        world.export(tmp_path / "b.glb", paths="curves")
