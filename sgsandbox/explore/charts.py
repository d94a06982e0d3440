"""Curves and heat maps as SVG. They are built as trees of elements, so users' text cannot become markup."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from sgsandbox.explore import scales
from sgsandbox.explore.scales import Tick, label_of
from sgsandbox.explore.tables import CsvValue

_WIDTH, _HEIGHT = 480, 340
_TOP, _MARGIN = 16, 12
_FONT, _SMALL_FONT = 14, 11
_LETTER = 0.6  # about its width, as a part of the font's size
_LONGEST_TICK, _LONGEST_UPRIGHT = 16, 5  # letters; longer ones are slanted where they crowd
_INK, _LINE, _GRID = "#000", "#1f4e9c", "#e4e4e4"
_VIRIDIS = np.array(
    [
        [*bytes.fromhex(stop)]
        for stop in ("440154", "472d7b", "3b528b", "2c728e", "21918c", "28ae80", "5ec962", "addc30", "fde725")
    ]
)
_BANDS = 64  # of the colour bar
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class PlotPoint(NamedTuple):
    at: tuple[CsvValue, ...]  # the varied values: across, and in a heat map also up
    mean: float | None
    deviation: float | None


def curve(
    points: Sequence[PlotPoint], across: str, measure: str, caption: str, *, beside: Sequence[PlotPoint] = ()
) -> Element:
    """Means with error bars. Numbers are joined by a line, which breaks where there is no mean.

    The measure's axis also has room for the points `beside`, so that curves can share it.
    """
    values = _in_order(point.at[0] for point in points)
    numbers = [value for value in values if isinstance(value, int | float)]
    is_line = len(numbers) == len(values)
    x_scale = scales.of_numbers(numbers) if is_line else scales.of_cells(values)
    places = dict(zip(values, map(x_scale.place, numbers if is_line else range(len(values))), strict=True))
    in_range = (*points, *beside)
    y_scale = scales.of_measure(
        [each.mean + way * (each.deviation or 0) for each in in_range if each.mean is not None for way in (-1, 1)]
    )
    chart = _Chart(caption, x_scale.ticks, y_scale.ticks, right=_WIDTH - 2 * _MARGIN)
    for tick in y_scale.ticks:
        chart.line(f"M{chart.left:.2f} {chart.y(tick.place):.2f}H{chart.right:.2f}", _GRID)
    chart.draw_frame(across, measure)
    marks = [(chart.x(places[each.at[0]]), each) for each in sorted(points, key=lambda each: places[each.at[0]])]
    for has_mean, stretch in groupby(marks, lambda mark: mark[1].mean is not None):
        corners = [f"{x:.2f} {chart.y(y_scale.place(point.mean or 0)):.2f}" for x, point in stretch]
        if is_line and has_mean:
            chart.line("M" + "L".join(corners), _LINE, 1.5)
    radius = min(3.5, max(1, (chart.right - chart.left) / len(marks) / 3))
    for x, point in marks:
        if point.mean is None:
            continue
        if point.deviation:
            low, high = (chart.y(y_scale.place(point.mean + way * point.deviation)) for way in (-1, 1))
            caps = "".join(f"M{x - radius:.2f} {y:.2f}h{2 * radius:.2f}" for y in (low, high))
            chart.line(f"M{x:.2f} {low:.2f}V{high:.2f}{caps}", _LINE, 1.2)
        dot = _add(chart.svg, "circle", cx=x, cy=chart.y(y_scale.place(point.mean)), r=radius, fill=_LINE)
        _add(dot, "title", _told(point))
    return chart.svg


def heat_map(points: Sequence[PlotPoint], across: str, up: str, measure: str, caption: str) -> Element:
    """An equal cell for each pair of values, with its figures if there is room. One without a mean stays empty."""
    columns, rows = ({value: at for at, value in enumerate(_in_order(p.at[side] for p in points))} for side in (0, 1))
    x_scale, y_scale = scales.of_cells([*columns]), scales.of_cells([*rows])
    means = [point.mean for point in points if point.mean is not None]
    shades, decimals = scales.of_measure(means), _decimals_for(means)
    chart = _Chart(caption, x_scale.ticks, y_scale.ticks, right=_WIDTH - _room_for(shades.ticks) - 28)
    width, height = (chart.right - chart.left) / len(columns), (chart.bottom - _TOP) / len(rows)
    longest = max(len(line) for point in points for line in _figures(point, f",.{decimals}f"))
    has_room = longest * _LETTER * _SMALL_FONT < width and height > 2.6 * _SMALL_FONT
    for point in points:
        if point.mean is None:
            continue
        x, y = chart.x(x_scale.place(columns[point.at[0]])), chart.y(y_scale.place(rows[point.at[1]]))
        shade, lines = shades.place(point.mean), _figures(point, f",.{decimals}f")
        _add(chart.fill(x - width / 2, y - height / 2, width, height, shade), "title", _told(point))
        for index, line in enumerate(lines if has_room else ()):
            middle = y + (index - (len(lines) - 1) / 2) * 1.15 * _SMALL_FONT
            chart.write(line, x, middle, size=_SMALL_FONT, color=_INK if shade > 0.55 else "#fff")
    chart.draw_frame(across, up)
    chart.draw_colour_bar(shades.ticks, measure)
    return chart.svg


class _Chart:
    def __init__(self, caption: str, ticks_across: Sequence[Tick], ticks_up: Sequence[Tick], *, right: float) -> None:
        self._ticks_across, self._ticks_up = ticks_across, ticks_up
        self.left, self.right, self.bottom = _room_for(ticks_up), right, _HEIGHT - 52.0
        widest = _widest(ticks_across)
        self._is_slanted = widest > max(_LONGEST_UPRIGHT * _LETTER * _FONT, (right - self.left) / len(ticks_across) - 6)
        if self._is_slanted:
            self.left, self.bottom = max(self.left, 0.7 * widest), self.bottom - 0.6 * widest
        self.svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img")
        self.svg.attrib |= {"width": str(_WIDTH), "height": str(_HEIGHT), "font-family": "Helvetica, Arial, sans-serif"}
        _add(self.svg, "title", caption)
        _add(self.svg, "rect", width=_WIDTH, height=_HEIGHT, fill="#fff")

    def x(self, place: float) -> float:
        return self.left + place * (self.right - self.left)

    def y(self, place: float) -> float:
        return self.bottom - place * (self.bottom - _TOP)

    def line(self, path: str, color: str = _INK, width: float = 1) -> None:
        _add(self.svg, "path", d=path, fill="none", stroke=color, stroke_width=width, stroke_linejoin="round")

    def fill(self, x: float, y: float, width: float, height: float, shade: float) -> Element:
        stops = np.linspace(0, 1, len(_VIRIDIS))
        color = "#" + bytes(round(np.interp(shade, stops, channel)) for channel in _VIRIDIS.T).hex()
        return _add(self.svg, "rect", x=x, y=y, width=width, height=height, fill=color, shape_rendering="crispEdges")

    def write(
        self,
        text: str,
        x: float,
        y: float,
        anchor: str = "middle",
        *,
        size: int = _FONT,
        color: str = _INK,
        turn: int = 0,
    ) -> None:
        """`y` is the middle of the line, and `turn` is in degrees anticlockwise."""
        element = _add(self.svg, "text", text, x=x, y=y + 0.35 * size, text_anchor=anchor, font_size=size, fill=color)
        if turn:
            element.set("transform", f"rotate({-turn} {x:.2f} {y:.2f})")

    def draw_frame(self, across: str, up: str) -> None:
        self.line(f"M{self.left:.2f} {_TOP}H{self.right:.2f}V{self.bottom:.2f}H{self.left:.2f}Z")
        self._draw_ticks_across()
        self._draw_ticks_up(self._ticks_up, self.left, -1)
        self.write(_fitted(across, self.right - self.left), self.x(0.5), _HEIGHT - _MARGIN - 2)
        self._write_upward(up, _MARGIN + 2)

    def draw_colour_bar(self, ticks: Sequence[Tick], measure: str) -> None:
        left, width, band = self.right + 14, 14, (self.bottom - _TOP) / _BANDS
        for index in range(_BANDS):
            self.fill(left, self.y((index + 1) / _BANDS), width, band, (index + 0.5) / _BANDS)
        self.line(f"M{left:.2f} {_TOP}h{width}V{self.bottom:.2f}h-{width}Z")
        self._draw_ticks_up(ticks, left + width, 1)
        self._write_upward(measure, _WIDTH - _MARGIN - 2)

    def _draw_ticks_across(self) -> None:
        apart = 1.5 * _FONT if self._is_slanted else _widest(self._ticks_across) + 6
        for tick in _thinned(self._ticks_across, apart / (self.right - self.left)):
            x, label = self.x(tick.place), _cut(tick.label, _LONGEST_TICK)
            self.line(f"M{x:.2f} {self.bottom:.2f}v5")
            if self._is_slanted:
                self.write(label, x, self.bottom + 11, "end", turn=45)
            else:
                self.write(label, x, self.bottom + 16)

    def _draw_ticks_up(self, ticks: Sequence[Tick], x: float, way: int) -> None:
        for tick in _thinned(ticks, 1.3 * _FONT / (self.bottom - _TOP)):
            self.line(f"M{x:.2f} {self.y(tick.place):.2f}h{5 * way}")
            self.write(_cut(tick.label, _LONGEST_TICK), x + 8 * way, self.y(tick.place), "end" if way < 0 else "start")

    def _write_upward(self, text: str, x: float) -> None:
        self.write(_fitted(text, self.bottom - _TOP), x, self.y(0.5), turn=90)


def _add(parent: Element, tag: str, text: str = "", **attributes: str | float) -> Element:
    element = SubElement(parent, tag)
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), value if isinstance(value, str) else f"{round(value, 2):g}")
    element.text = _NOT_IN_XML.sub(" ", text)
    return element


def _in_order(values: Iterable[CsvValue]) -> list[CsvValue]:
    """Each once. Numbers rise, and anything else stays as it was given."""
    distinct = list(dict.fromkeys(values))
    numbers = sorted(value for value in distinct if isinstance(value, int | float))
    return [*numbers] if len(numbers) == len(distinct) else distinct


def _decimals_for(means: Sequence[float]) -> int:
    """Three digits of the largest, or up to six where it takes more to show two digits of their range."""
    largest = max(map(abs, means)) or 1
    least = 2 - math.floor(math.log10(largest))
    of_range = 1 - math.floor(math.log10(max(means) - min(means) or largest))
    return max(0, least, min(of_range, least + 3))


def _figures(point: PlotPoint, style: str) -> list[str]:
    mean = [] if point.mean is None else [f"{point.mean:{style}}".replace("-", "−")]
    return mean if point.deviation is None else [*mean, f"±{point.deviation:{style}}"]


def _told(point: PlotPoint) -> str:
    return f"{', '.join(map(label_of, point.at))}: {' '.join(_figures(point, ',.6g'))}"


def _cut(text: str, letters: int) -> str:
    """The middle goes, since paths and formulas differ at either end."""
    return text if len(text) <= letters else f"{text[: letters // 3]}…{text[letters // 3 + 1 - letters :]}"


def _fitted(text: str, room: float) -> str:
    return _cut(text, int(room / (0.85 * _LETTER * _FONT)))  # letters are narrower than digits


def _widest(ticks: Sequence[Tick]) -> float:
    return min(_LONGEST_TICK, max(len(tick.label) for tick in ticks)) * _LETTER * _FONT


def _room_for(ticks: Sequence[Tick]) -> float:
    """For their labels and the name beside them."""
    return _widest(ticks) + _MARGIN + _FONT + 12


def _thinned(ticks: Sequence[Tick], apart: float) -> Sequence[Tick]:
    return ticks[:: math.ceil(apart / (ticks[1].place - ticks[0].place))] if len(ticks) > 1 else ticks
