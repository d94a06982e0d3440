"""Gizmos: the inspected thing's field of view, personal space, urges and lifespan, and a colony's paths and deaths."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import Rgb, pack_color, px
from sgsandbox.app.backend.widgets import draw_template
from sgsandbox.app.model.session import format_vector
from sgsandbox.app.model.tokens import ViewCone
from sgsandbox.app.state import AppState
from sgsandbox.app.view.overlay import UP, Handle, Overlay, pointer
from sgsandbox.engine.inspection import Inspection
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.edit.force_curves import curve_of
from sgsandbox.grammar.formula import Formula, Value
from sgsandbox.grammar.schema import Flight
from sgsandbox.grammar.schema.kinds import KeyPath

_ROUTE = (0.3, 0.75, 0.95)
_CIRCLE = np.linspace(0, 2 * np.pi, 49)
_SHORTEST_ARROW, _ARROW_GROWTH = 70.0, 150.0  # pixels; the length grows with the root of the weight
# Urges whose direction depends on the neighbours point a fixed way on the screen, in degrees.
_SYMBOLIC: dict[str, tuple[float, Rgb]] = {
    "separation": (205, (0.86, 0.33, 0.25)),
    "cohesion": (335, (0.24, 0.62, 0.3)),
    "alignment": (20, (0.55, 0.36, 0.72)),
    "random": (160, (0.45, 0.47, 0.52)),
}


class _Arrow(NamedTuple):
    label: str
    path: KeyPath
    weight: Value
    direction: Floats  # on the screen; shorter than 1 where it points into the picture
    color: Rgb


class Gizmos:
    """The inspected thing's gizmos. The pointer is projected on a plane through the thing that faces the camera."""

    def __init__(self, app: AppState, overlay: Overlay, thing: Inspection) -> None:
        self.app, self.overlay, self.thing = app, overlay, thing
        self.viewport = viewport = app.viewport
        self.template = app.grammar.templates[app.template]
        view = self.template.view
        near, far = self.number(view.min_distance), self.number(view.max_distance)
        self.view_cone = ViewCone(thing.axes[2], near, max(near, far), self.number(view.max_angle))
        self.right, self.up, _ = viewport.camera.axes
        if abs(viewport.camera.elevation) < 40:
            self.up = UP  # so that a drop beside the thing is level with it
        self.center = viewport.project(thing.position)
        self.pixels_per_unit = 1 / (
            viewport.pixel_size * max(float(viewport.depth_of(thing.position)), 1e-3)
        )  # for one unit

    def number(self, value: Value) -> float:
        return self.thing.number(value)

    def at(self, offset: Floats) -> Floats:
        return self.viewport.project(self.thing.position + offset)

    def pointed_offset(self) -> Floats:
        point = self.viewport.on_plane(pointer(), self.thing.position, np.cross(self.right, self.up))
        return np.zeros(3) if point is None else point - self.thing.position

    @property
    def sideways(self) -> Floats:
        """At right angles to the heading, and as wide as possible on the screen."""
        side = np.cross(self.view_cone.ahead, np.cross(self.right, self.up))
        return np.asarray(side / np.linalg.norm(side) if np.linalg.norm(side) > 0.1 else self.thing.axes[0])

    def toward(self, degrees: float | Floats, side: Floats | None = None) -> Floats:
        angle = np.radians(degrees)[..., None]
        direction: Floats = np.cos(angle) * self.view_cone.ahead + np.sin(angle) * (
            self.sideways if side is None else side
        )
        return direction

    def _set(self, path: KeyPath, value: object, **others: object) -> None:
        changes = {path: value} | {(*path[:-1], key): other for key, other in others.items()}
        base = ("templates", self.app.template)
        self.app.change(f"Drag {path[-1]}", {(*base, *key): each for key, each in changes.items()})

    def draw_marker(self) -> None:
        """Four corners round the thing, which tell it from its neighbours on any background."""
        half = float(np.clip(0.6 * self.thing.size * self.pixels_per_unit, px(11), px(70)))
        for signs in product((-1, 1), repeat=2):
            corner = self.center + half * np.array(signs) * np.array([[0.5, 1], [1, 1], [1, 0.5]])
            for color, width in ((theme.WHITE, 4.5), (theme.ACCENT, 2)):
                self.overlay.draw.add_polyline(corner.tolist(), pack_color(color), px(width), 0)

    def draw_view_cone(self, *, with_handles: bool) -> None:
        overlay, view_cone, position = self.overlay, self.view_cone, self.thing.position
        sweep = np.linspace(-view_cone.angle, view_cone.angle, 41)
        fan = position + view_cone.far * self.toward(sweep)
        if view_cone.far > 0 and view_cone.angle > 0 and self.viewport.depth_of(fan).min() > 0:
            outline = self.viewport.project(fan if view_cone.angle >= 180 else np.vstack([position, fan]))
            x, y = outline.T
            clockwise = outline if x @ np.roll(y, -1) > y @ np.roll(x, -1) else outline[::-1]
            overlay.draw.add_concave_poly_filled(clockwise.tolist(), pack_color(theme.FIELD_OF_VIEW, 0.13))
        across = np.cross(view_cone.ahead, self.sideways)
        for side, alpha in ((self.sideways, 0.85), (across, 0.3)):
            arc = position + view_cone.far * self.toward(sweep, side)
            overlay.curve(
                arc if view_cone.angle >= 180 else np.vstack([position, arc, position]), theme.FIELD_OF_VIEW, alpha
            )
        rim = np.cos(_CIRCLE)[:, None] * self.sideways + np.sin(_CIRCLE)[:, None] * across
        overlay.curve(position + view_cone.far * self.toward(view_cone.angle, rim), theme.FIELD_OF_VIEW, 0.3)
        overlay.draw.add_circle_filled(
            self.center.tolist(), view_cone.near * self.pixels_per_unit, pack_color(theme.PERSONAL_SPACE, 0.15)
        )
        overlay.draw.add_circle(
            self.center.tolist(),
            view_cone.near * self.pixels_per_unit,
            pack_color(theme.PERSONAL_SPACE, 0.9),
            0,
            px(1.3),
        )
        if with_handles:
            self._add_view_cone_handles()

    def _add_view_cone_handles(self) -> None:
        view_cone = self.view_cone

        def distance() -> float:
            return round(float(np.linalg.norm(self.pointed_offset())), 1)

        def angle() -> float:
            offset = self.pointed_offset()
            return round(math.degrees(math.atan2(abs(offset @ self.sideways), offset @ view_cone.ahead)))

        handles = {
            "max_distance": (
                view_cone.far * self.toward(-view_cone.angle / 2),
                "how far it sees",
                lambda: max(distance(), view_cone.near),
            ),
            "max_angle": (view_cone.far * self.toward(view_cone.angle), "how wide it sees", angle),
            "min_distance": (
                view_cone.near * self.toward(-135.0),
                "its personal space",
                lambda: min(distance(), view_cone.far),
            ),
        }
        for key, (offset, meaning, measure) in handles.items():
            if not isinstance(getattr(self.template.view, key), Formula):
                self.overlay.disc(
                    self.at(offset), px(6), theme.PERSONAL_SPACE if key == "min_distance" else theme.FIELD_OF_VIEW
                )
                drag = partial(lambda key, measure: self._set(("view", key), f"{measure():g}"), key, measure)
                self.overlay.handles.append(
                    Handle(key, self.at(offset), px(12), f"Drag to change {meaning}.", drag=drag)
                )

    def draw_lifespan(self) -> None:
        """Draws faded copies along the heading, as far as it can fly in the rest of its life."""
        lifespan, flight = self.number(self.template.lifespan), self.template.flight
        left = lifespan - self.thing.variables["age"]
        if flight and lifespan and left > 0:
            speed = self.number(flight.max_velocity) if flight.velocity is None else self.thing.variables["speed"]
            reach = left * speed
            distances = np.linspace(0, reach, int(min(max(reach / 1.6, 2), 40)) + 1)[1:]
            for distance, point in zip(distances, self.at(distances[:, None] * self.view_cone.ahead), strict=True):
                alpha = 0.32 * (1 - 0.8 * distance / (reach or 1))
                draw_template(
                    self.overlay.draw, self.app.grammar, self.app.template, point, 0.5 * self.pixels_per_unit, alpha
                )
            point = self.at(min(reach, 7.2) * self.view_cone.ahead) + np.array([px(75), 0])
            self.overlay.label(point, f"lives {left:g} more steps", theme.MUTED)

    def on_screen(self, vector: Floats) -> Floats:
        flat: Floats = self.viewport.camera.axes[:2] @ vector * [1, -1] / (np.linalg.norm(vector) or 1)
        return flat / (np.linalg.norm(flat) or 1) if flat.any() else np.array([0.0, -1.0])

    def _arrows(self, flight: Flight) -> Iterator[_Arrow]:
        def fixed(degrees: float) -> Floats:
            return np.array([math.cos(math.radians(degrees)), -math.sin(math.radians(degrees))])

        heading = np.array([self.number(part) for part in flight.heading])
        yield _Arrow("direction", ("flight", "direction"), flight.direction, self.on_screen(heading), theme.ACCENT)
        for key, (degrees, color) in _SYMBOLIC.items():
            yield _Arrow(key, ("flight", key), getattr(flight, key), fixed(degrees), color)
        for index, urge in enumerate(flight.urges):
            key = urge.kind
            target, direction = urge.toward or urge.away or urge.follow, fixed(245 + 50 * index)
            if isinstance(target, tuple):
                offset = np.array([self.number(part) for part in target]) - self.thing.position
                direction = self.on_screen(offset if key == "toward" else -offset)
            label = f"{key} {target}" if isinstance(target, str) else key
            probed = self.thing.probed.get(("flight", "urges", str(index), "vector"))
            if urge.vector and probed and probed.value.any():
                direction = self.on_screen(probed.value)
            if curve := curve_of(urge):
                label = f"curve for {curve.other}"
            yield _Arrow(label, ("flight", "urges", str(index), "weight"), urge.weight, direction, theme.WARNING)

    def draw_urges(self, flight: Flight) -> None:
        for arrow in self._arrows(flight):
            weight = self.number(arrow.weight)
            strength = math.sqrt(min(abs(weight), 3))
            tail = self.center + arrow.direction * px(24)
            tip = self.center + arrow.direction * px(_SHORTEST_ARROW + _ARROW_GROWTH * strength)
            color = arrow.color if weight else theme.MUTED
            self.overlay.arrow(
                *((tail, tip) if weight >= 0 else (tip, tail)), color, px(1.5 + 24 * min(abs(weight), 1.2))
            )
            self.overlay.label(tip + arrow.direction * [px(58), px(24)], f"{arrow.label} {weight:.3g}", color)
            if not isinstance(arrow.weight, Formula):
                help = "Drag out for a stronger urge" + (", and round to steer." if arrow.label == "direction" else ".")
                self.overlay.handles.append(
                    Handle(arrow.label, tip, px(16), help, drag=partial(self._drag_arrow, arrow))
                )

    def _drag_arrow(self, arrow: _Arrow) -> None:
        strength = max(0.0, (float(np.linalg.norm(pointer() - self.center)) / px(1) - _SHORTEST_ARROW) / _ARROW_GROWTH)
        weight = f"{round(math.copysign(strength**2, self.number(arrow.weight)), 3) + 0.0:.2g}"
        offset = self.pointed_offset()
        if arrow.label == "direction" and offset.any():
            self._set(arrow.path, weight, heading=format_vector((offset / np.linalg.norm(offset)).round(1)))
        else:
            self._set(arrow.path, weight)


def draw_colony(app: AppState, overlay: Overlay) -> None:
    frame = app.session.frame
    if frame.colony is None:
        return
    for route in frame.colony.routes:
        overlay.curve(np.pad(route, ((0, 0), (0, 1))), _ROUTE, 0.55)
    death_positions = np.pad(frame.colony.death_positions, ((0, 0), (0, 1)))
    arm, packed_color = px(4), pack_color(theme.ERROR)
    for x, y in overlay.viewport.project(death_positions[overlay.viewport.depth_of(death_positions) > 0]).tolist():
        overlay.draw.add_line((x - arm, y - arm), (x + arm, y + arm), packed_color, px(2))
        overlay.draw.add_line((x - arm, y + arm), (x + arm, y - arm), packed_color, px(2))
    thoughts = frame.inspection.thoughts if frame.inspection and app.panel == "thing" else None
    for number, (x, y) in enumerate(thoughts.places if thoughts else (), start=1):
        if overlay.viewport.depth_of(point := np.array([x + 0.5, y + 0.5, 0])) > 0:
            overlay.label(overlay.viewport.project(point), f"memory {number}")
