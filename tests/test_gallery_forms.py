"""The shapes that the gallery's plants, ornaments and swarms grow."""

import numpy as np
from scipy.spatial import cKDTree

from tests.support import assert_close, grown, headings


def gaps(points, others):
    return cKDTree(others).query(points)[0]


def test_conifers_keep_one_leader_and_taper():
    world = grown("conifer")
    trunks, needles = world.things("trunk"), world.things("needles").position
    assert len(np.unique(trunks.parent)) == 3
    assert needles[:, 2].max() < trunks.position[:, 2].max() + 5
    middle = needles[np.abs(needles[:, 0]) < 5]
    depths = [np.ptp(middle[middle[:, 2] // 15 == band, 1]) for band in range(4)]
    assert (np.diff(depths) < 0).all() and depths[0] > 2.5 * depths[-1]


def test_dandelions_lose_seeds_downwind_only_in_a_gust():
    world, calm = grown("dandelion"), grown("dandelion", gust=0)
    assert (calm.count("seed"), calm.count("flier")) == (440, 0)
    fliers = world.things("flier")
    assert len(fliers) > 50 and np.median(fliers.position[:, 0] - fliers.counters["middle"]) > 8
    assert world.count("hair") >= 12 * (world.count("seed") + len(fliers))


def test_each_whorl_of_the_shell_is_the_last_one_enlarged():
    rings = grown("shell").things("tile").position.reshape(-1, 72, 3).mean(axis=1)
    strides = np.diff(rings[5::120], axis=0)
    lengths = np.linalg.norm(strides, axis=1)
    assert_close(lengths[1:] / lengths[:-1], 1.62, 0.01)
    assert_close(strides / lengths[:, None], strides[0] / lengths[0], 0.01)


def test_filigree_is_mirrored_and_winds_round_its_beads():
    world = grown("filigree")
    beads, gold = world.things("bead").position, world.things("gold")
    assert len(beads) == 4 * (1 + 3 + 9 + 27)
    assert gaps(beads * [-1, 1, 1], beads).max() < 0.01
    ahead = headings(gold)[gold.parent == 0][1:]
    assert np.ptp(np.unwrap(np.arctan2(ahead[:, 2], ahead[:, 0]))) > 2.5 * np.pi


def test_the_braid_closes_and_its_ropes_take_turns_without_meeting():
    wires = grown("braid").things("wire")
    ropes = np.stack([wires.position[wires.parent == rope].reshape(-1, 7, 3).mean(axis=1) for rope in range(3)])
    assert np.linalg.norm(ropes[:, 0] - ropes[:, -1], axis=1).max() < 2.5
    assert min(gaps(ropes[rope], ropes[rope - 1]).min() for rope in range(3)) > 2.7
    outermost = np.hypot(ropes[..., 0], ropes[..., 2] - 27).argmax(axis=0)
    assert np.count_nonzero(np.diff(outermost)) == 3 * 5


def test_the_ribs_of_neighbouring_piers_meet_overhead():
    bosses = grown("vault").things("boss")
    crowns = bosses.position[bosses.age < bosses.age.max()]
    inner = crowns[(np.abs(crowns[:, 0]) < 27) & (np.abs(crowns[:, 1] - 36) < 36)]
    assert len(crowns) == 20 * 16 and crowns[:, 2].min() > 25
    assert cKDTree(crowns).query(inner, 2)[0][:, 1].max() < 1


def test_the_gasket_is_pascals_pyramid_modulo_two():
    x, y, z = np.floor(grown("gasket").things("brick").position).astype(int).T
    rest = 63 - z - x - y
    # A trinomial coefficient is odd just when no two of its three parts share a bit.
    assert len(x) == 4**6 and rest.min() == 0 and not (x & y | x & rest | y & rest).any()


def test_circuit_tracks_keep_to_eighths_and_stop_short_of_each_other():
    world = grown("circuit")
    tracks = world.things("track")
    firsts, routers = np.unique(tracks.parent, return_index=True, return_inverse=True)[1:]
    laid_before = tracks.age[firsts][routers] - tracks.age
    ahead = headings(tracks)[laid_before > 0]
    eighths = np.arctan2(ahead[:, 1], ahead[:, 0]) / (np.pi / 4)
    assert_close(eighths, eighths.round(), 1e-3)
    assert len(firsts) > 2 * 48 and world.count("router") == 0
    away = laid_before > 1
    owners = tracks.parent[away][cKDTree(tracks.position[away]).query_pairs(0.75, output_type="ndarray")]
    assert (owners[:, 0] != owners[:, 1]).sum() < 0.02 * len(tracks)


def test_the_vortex_turns_one_way_and_widens_with_height():
    motes = grown("vortex").things("mote")
    (x, y, z), (east, north, _) = motes.position.T, motes.velocity.T
    x = x - 4 * np.sin(np.radians(7 * z))
    assert (x * north - y * east > 0)[z > 5].mean() > 0.95
    radii = np.hypot(x, y)
    assert np.median(radii[z > 30]) > 1.5 * np.median(radii[(z > 5) & (z < 15)]) < np.median(radii[z < 1])


def test_the_snowflake_is_one_piece_with_six_arms():
    ice = grown("snowflake").things("ice").position
    spots = ice[:, 0] + 1j * ice[:, 2]
    turned = spots * np.exp(1j * np.pi / 3)
    assert gaps(np.c_[turned.real, turned.imag], ice[:, ::2]).max() < 0.01
    assert cKDTree(ice).query(ice, 2)[0][:, 1].max() < 1.11
    tips = spots[np.abs(spots) > 35]
    assert len(tips) > 300 and np.abs(np.angle(-(tips**6))).max() < np.pi / 2


def test_porters_sort_the_mosaic_only_by_taste():
    def likeness(world):
        pebbles = [world.things(name).position for name in ("ruby", "gold", "jade")]
        kinds, spots = np.repeat(range(3), list(map(len, pebbles))), np.concatenate(pebbles)
        return (kinds[cKDTree(spots).query(spots, 5)[1][:, 1:]] == kinds[:, None]).mean()

    assert likeness(grown("mosaic")) > 0.85 and likeness(grown("mosaic", taste=0)) < 0.4
