"""The plots of a sweep, read back from their SVG."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sgsandbox.explore.charts import PlotPoint, curve, heat_map
from tests.explore.test_sweeps import Page, pole


def parsed(svg):
    return ElementTree.fromstring(ElementTree.tostring(svg))


def texts(svg):
    return [text.text for text in svg.findall("{*}text")]


def dots(svg):
    return np.array([[float(dot.get("cx")), float(dot.get("cy"))] for dot in svg.findall("{*}circle")])


def paths(svg, pattern):
    found = (re.match(pattern, path.get("d")) for path in svg.findall("{*}path"))
    return np.array([[*map(float, match.groups())] for match in found if match])


def pace(world):
    return world.grammar.start[0].velocity[2]


def test_a_curve_read_against_its_ticks_gives_the_means_and_spreads(tmp_path, jobs):
    pole(tmp_path, {"pace": [2, -1, 0.5]}, seeds=3, measures=["step", {"own": lambda w: pace(w) * (w.seed - 2)}])
    svg = ElementTree.parse(tmp_path / "plot-own.svg").getroot()
    labels, across, up = texts(svg), paths(svg, r"M(\S+) \S+v5$")[:, 0], paths(svg, r"M\S+ (\S+)h-5$")[:, 0]
    numbers = [float(label.replace("−", "-")) for label in labels[:-2]]
    x = np.polynomial.Polynomial.fit(across, numbers[: len(across)], 1)
    y = np.polynomial.Polynomial.fit(up, numbers[len(across) :], 1)
    assert labels[-2:] == ["pace", "own"]
    assert x(dots(svg)[:, 0]) == pytest.approx([-1, 0.5, 2], abs=0.01)
    assert y(dots(svg)[:, 1]) == pytest.approx([-3, 1.5, 6], abs=0.01)
    bars = y(paths(svg, r"M\S+ (\S+)V([\d.]+)M"))
    assert bars == pytest.approx(np.array([[-4, -2], [1, 2], [4, 8]]), abs=0.01)


def test_two_varied_values_give_a_heat_map_with_the_first_across(tmp_path, jobs):
    own = {"own": lambda world: 10 * pace(world) + world.things("rung").size[0, 0]}
    pole(tmp_path, {"pace": [2, 1], "description": ["fixed"], "height": [1, 2, 3]}, measures=["step", own])
    svg = ElementTree.parse(tmp_path / "plot-own.svg").getroot()
    cells = [cell for cell in svg.findall("{*}rect") if len(cell)]
    cells.sort(key=lambda cell: (float(cell.get("x")), -float(cell.get("y"))))
    assert [cell[0].text for cell in cells] == [f"{x}, {y}: {x}{y}" for x in (1, 2) for y in (1, 2, 3)]
    greens = [cell.get("fill")[3:5] for cell in cells]
    assert greens == sorted(set(greens)) and {"pace", "height", "own", "23.0"} <= set(texts(svg))


def test_cells_of_unlike_colours_show_unlike_figures():
    points = [PlotPoint((x, y), 39.36 + 0.02 * x + 0.04 * y, None) for x in (0, 1) for y in (0, 1)]
    assert {"39.360", "39.380", "39.400", "39.420"} <= set(texts(parsed(heat_map(points, "x", "y", "volume", ""))))


def test_without_a_choice_the_measures_that_differ_are_plotted(tmp_path, jobs):
    pole(tmp_path)
    files, tags = {path.name for path in tmp_path.glob("*.svg")}, Page(tmp_path / "index.html").tags
    assert "plot-height.svg" in files and "plot-blocks.svg" not in files
    assert sum(tag == "svg" for tag, _ in tags) == len(files) and files <= {each.get("href") for _, each in tags}


def test_three_varied_values_give_a_curve_each_over_all_combinations_of_the_others(tmp_path, jobs):
    def own(world):
        return 10 * pace(world) + world.things("rung").size[0, 0] + (world.grammar.description == "b")

    pole(tmp_path, {"pace": [1, 2], "height": [1, 3], "description": ["a", "b"]}, measures=[{"own": own}, "step"])
    curves = [ElementTree.parse(tmp_path / f"plot-own.by-{number}.svg").getroot() for number in (1, 2, 3)]
    assert [[dot[0].text for dot in svg.findall("{*}circle")] for svg in curves] == [
        ["1: 12.5 ±1.29099", "2: 22.5 ±1.29099"],
        ["1: 16.5 ±5.8023", "3: 18.5 ±5.8023"],
        ["a: 17 ±5.88784", "b: 18 ±5.88784"],
    ]
    heights = [dots(svg)[:, 1] for svg in curves]  # on one scale, the paths' effects can be compared
    assert np.concatenate([np.diff(each) / np.diff(heights[2]) for each in heights]) == pytest.approx([10, 2, 1], 0.01)
    caption = "own against height. Mean ± standard deviation over 4 combinations of pace and description."
    assert caption in Page(tmp_path / "index.html").text


def test_no_plot_without_a_varied_value(tmp_path, jobs):
    pole(tmp_path, {"pace": [1]}, measures=["height"])
    assert not list(tmp_path.glob("*.svg")) and (tmp_path / "summary.csv").exists()


def test_users_text_stays_text_and_names_no_other_file(tmp_path, jobs):
    names = ["<script>&", "../A\x01", "../a\x01"]
    pole(tmp_path / "out", {"description": ["</svg><b>", "]]>"]}, measures=["step", dict.fromkeys(names, pace)])
    files = list(tmp_path.rglob("*.svg"))
    assert len({file.name.lower() for file in files}) == 4 and {file.parent.name for file in files} == {"out"}
    written = {text for file in files for text in texts(ElementTree.parse(file).getroot())}
    assert {"<script>&", "</svg><b>", "../A "} <= written
    assert not {"script", "b"} & {tag for tag, _ in Page(tmp_path / "out/index.html").tags}


def test_a_line_breaks_at_a_missing_mean_and_joins_no_words():
    def stretches(values):
        points = [PlotPoint((value,), None if at == 2 else at, None) for at, value in enumerate(values)]
        return len(paths(parsed(curve(points, "x", "y", "")), r"M(\S+) \S+L"))

    assert (stretches([1, 2, 3, 4, 5]), stretches("abcde")) == (2, 0)


def test_powers_of_ten_are_evenly_spaced_and_long_words_all_have_their_label():
    svg = parsed(curve([PlotPoint((10.0**power,), 1, None) for power in range(-2, 2)], "x", "y", ""))
    assert np.ptp(np.diff(dots(svg)[:, 0])) < 0.05
    shapes = ["tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron", "sphere"]
    assert texts(parsed(curve([PlotPoint((shape,), 1, None) for shape in shapes], "x", "y", "")))[:6] == shapes


NUMBERS = st.floats(-1e299, 1e299)


@given(
    st.lists(st.builds(PlotPoint, st.tuples(NUMBERS, NUMBERS), NUMBERS, st.none() | st.floats(0, 1e150)), min_size=1)
)
def test_any_numbers_stay_within_the_picture(points):
    assert ((dots(parsed(curve(points, "x", "y", ""))) - [240, 170]) ** 2 < [240**2, 170**2]).all()
    assert not re.search(rb"nan|inf", ElementTree.tostring(heat_map(points, "x", "y", "z", "")))
