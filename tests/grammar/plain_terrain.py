"""A terrain's shapes, drawn one cell at a time with no regard for limits, to compare the counted way with."""

import random

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.grammar.formula import estimate


def drawn(value, dice):
    return int(estimate(value, {"step": 0}, dice.random))


def scattered(shape, sides, taken, dice):
    wanted, found, failures = drawn(shape.scatter, dice), [], 0
    while len(found) < wanted and failures < 200:
        y, x = divmod(int(dice.random() * (sides[0] * sides[1])), sides[0])
        if (x, y) in taken or any((x - a) ** 2 + (y - b) ** 2 < shape.gap * shape.gap for a, b in taken):
            failures += 1
        else:
            taken, found, failures = taken | {(x, y)}, [*found, (x, y)], 0
    return found


def in_ellipse(shape, x, y):
    sine, cosine = sine_and_cosine(shape.angle)
    x, y = x - shape.at[0], y - shape.at[1]
    along, aside = (x * cosine + y * sine) / shape.radii[0], (y * cosine - x * sine) / shape.radii[1]
    return along * along + aside * aside <= 1 + 1e-12


def cells_of(shape, sides, patches, dice):
    if shape.scatter is not None:
        return scattered(shape, sides, {cell for _, _, cells, _ in patches for cell in cells}, dice)
    if isinstance(shape.at, str):
        return [cell for name, _, cells, _ in patches if name == shape.at for cell in cells]
    if shape.radii:
        return [(x, y) for y in range(sides[1]) for x in range(sides[0]) if in_ellipse(shape, x, y)]
    if shape.at:
        columns, rows = (range(min(ends), max(ends) + 1) for ends in zip(shape.at, shape.to or shape.at, strict=True))
        return [(x, y) for x in columns for y in rows]
    return list(shape.cells)


def plain_patches(grammar, seed):
    """The template, shape number, cells and copies of each shape that leaves something."""
    patches, priorities = [], {}
    for index, shape in enumerate(grammar.terrain.shapes):
        dice = random.Random(seed << 20 | index)
        cells = cells_of(shape, grammar.terrain.sides, patches, dice)
        if shape.template is None:
            gone = dict.fromkeys(cells, 0)
            priorities |= gone
            for _, _, earlier, _ in patches:
                earlier[:] = [cell for cell in earlier if cell not in gone]
            continue
        template, copies = grammar.templates[shape.template], drawn(shape.count, dice)
        if template.on_terrain:
            cells = [cell for cell in cells if priorities.get(cell, 0) < template.rank + (template.role == "trail")]
        if template.role and copies:
            priorities |= dict.fromkeys(cells, template.rank)
        patches.append((shape.template, index, cells, copies))
    return [patch for patch in patches if patch[2] and patch[3]]
