"""How things look. This follows from the state and the template, so a changed template changes them all."""

from sgsandbox.arithmetic import clamp, floor
from sgsandbox.engine import model as m
from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.formulas import load_variables, value, vector
from sgsandbox.engine.state import State
from sgsandbox.geometry.solids import Solids
from sgsandbox.kernels.jit import Record, Table, helper, kernel
from sgsandbox.kernels.quaternions import IDENTITY, load_quaternion, store_quaternion, to_world, turned
from sgsandbox.kernels.vectors import ORIGIN, Vec, load, minus, plus, store, times

TINT_STEPS = 65535.0


@helper
def _channel(sector: float, saturation: float, brightness: float) -> float:
    sector -= 6.0 * floor(sector / 6.0)
    return brightness * (1.0 - saturation * clamp(min(sector, 4.0 - sector), 0.0, 1.0))


@helper
def _shifted(color: Vec, hue: float, saturation: float, brightness: float) -> Vec:
    red, green, blue = color
    most = max(red, green, blue)
    spread = most - min(red, green, blue)
    sector = hue / 60.0
    if spread > 0.0:
        if most == red:
            sector += (green - blue) / spread
        elif most == green:
            sector += 2.0 + (blue - red) / spread
        else:
            sector += 4.0 + (red - green) / spread
    saturation = min(1.0, saturation * spread / most) if most > 0.0 else 0.0
    brightness = min(1.0, brightness * most)
    return (
        _channel(sector + 5.0, saturation, brightness),
        _channel(sector + 3.0, saturation, brightness),
        _channel(sector + 1.0, saturation, brightness),
    )


@helper
def color_of(colors: Table, code: Table, registers: Table, template: Record, appearance: Record) -> Vec:
    first, count = template.colors[0], template.colors[1] - template.colors[0]
    color = load(colors[first])
    if template.coloring == m.INHERIT and appearance.tinted:
        color = (appearance.tint[0] / TINT_STEPS, appearance.tint[1] / TINT_STEPS, appearance.tint[2] / TINT_STEPS)
    elif template.coloring == m.PALETTE:
        color = load(colors[first + int(floor(value(code, registers, template.color_position))) % count])
    elif template.coloring == m.RAMP and count > 1:
        position = clamp(value(code, registers, template.color_position), 0.0, 1.0) * (count - 1)
        stop = min(int(position), count - 2)
        below, above = load(colors[first + stop]), load(colors[first + stop + 1])
        color = plus(below, times(minus(above, below), position - stop))
    if template.hue == NONE:
        return color
    hue, saturation = value(code, registers, template.hue), value(code, registers, template.saturation)
    return _shifted(color, hue, saturation, value(code, registers, template.brightness))


@kernel
def compute_solids(
    model: Model, state: State, registers: Table, rows: Table, velocities: Table, solids: Solids, link_kind: int
) -> None:
    """Fills in the solids of these rows, with the looks of their templates or else of this kind of link."""
    header, code = state.header[0], model.code
    for index in range(len(rows)):
        thing, appearance = state.things[rows[index]], state.appearances[rows[index]]
        template = model.templates[thing.template] if link_kind == NONE else model.link_looks[link_kind]
        load_variables(registers, header, thing, state.counters[rows[index]], header.step, load(velocities[index]))
        center, size = load(thing.position), times(vector(code, registers, template.size), registers[m.SCALE])
        rotation = IDENTITY if template.pose == m.UPRIGHT else load_quaternion(thing.orientation)
        if template.pose == m.JOINED and appearance.reach > 0.0:
            center = minus(center, to_world(rotation, (0.0, 0.0, 0.5 * appearance.reach)))
            # The overlap closes the wedge that would open on the outside of a bend.
            size = (size[0], size[1], appearance.reach + 0.5 * size[2])
        elif template.pose == m.JOINED and thing.parent != NONE and model.space[0].engine > 1:
            size = ORIGIN  # the first of a line only marks where the second starts
        store(solids.center[index], center)
        store(solids.size[index], size)
        store_quaternion(solids.orientation[index], turned(rotation, (value(code, registers, template.spin), 0.0, 0.0)))
        store(solids.color[index], color_of(model.colors, code, registers, template, appearance))
