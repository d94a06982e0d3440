"""Errors and warnings about ants and their terrain."""

import math
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from sgsandbox.geometry.solids import Integers
from sgsandbox.grammar.problems import quote
from sgsandbox.grammar.schema import DocumentSettings, Start
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.minds import Line
from sgsandbox.grammar.schema.terrain import BLOCKING, TerrainCell
from sgsandbox.grammar.terrain.layout import TerrainLayout, TerrainProblem
from sgsandbox.grammar.terrain.outlines import Mask
from sgsandbox.interrupts import Uninterrupted

_MOST_TOLD = 3

_Sites = list[tuple[Integers, KeyPath]]  # (n, 2) x and y, and what puts them there


def terrain_problems(document: DocumentSettings) -> Iterator[TerrainProblem]:
    """Those that are quick to find, for the grammar's own seed."""
    yield from _of_templates(document)
    if document.terrain is None:
        return
    if document.world.wraps:
        yield TerrainProblem(
            ("world", "bounds", "edge"), "a world with a terrain cannot wrap. Use bounce or remove.", True
        )
    layout = TerrainLayout(document, document.terrain, document.seed)
    yield from layout.problems
    if layout.excess:
        yield layout.excess


def _of_templates(document: DocumentSettings) -> Iterator[TerrainProblem]:
    for name, template in document.templates.items():
        path = ("templates", name, "mind" if template.mind else "role")
        if template.on_terrain and document.terrain is None:
            yield TerrainProblem(
                path, f"{quote(name)} needs a terrain. Add one, as in terrain: {{size: [50, 50]}}.", True
            )
        elif template.mind:
            for scent_name in template.mind.scents:
                scent, on_edges = document.scents.get(scent_name), template.mind.goals is not None
                if scent is None:
                    yield TerrainProblem(
                        path, f"this mind needs the scent {quote(scent_name)}. Add it under scents.", True
                    )
                elif scent.min or not scent.flat or scent.cell != 1 or scent.edges != on_edges:
                    remedy = f"Give it edges: {str(on_edges).lower()}, and no min, max, cell or flat."
                    message = f"the mind of {quote(name)} needs this scent to lie on the terrain. {remedy}"
                    yield TerrainProblem(("scents", scent_name), message, True)


def _cells_of(entry: Start) -> list[TerrainCell]:
    """Where that is plain from the text."""
    spots = entry.points or ((entry.position,) if entry.copies == 1 and not entry.scattered else ())
    return [(math.floor(x), math.floor(y)) for x, y, _ in spots if isinstance(x, float) and isinstance(y, float)]


def _idle_lines(document: DocumentSettings) -> Iterator[TerrainProblem]:
    """Lines look like steps that are taken one after the other."""
    for name, template in document.templates.items():
        script = template.mind and template.mind.script
        for list_path, lines in script.lists().items() if script else ():
            for index, (before, line) in enumerate(pairwise(lines), start=1):
                if script and script.action_of(before) and before == Line(do=before.do):
                    message = f"{quote(line.do)} is never done, as only the first line that applies decides."
                    path = ("templates", name, "mind", "script", *list_path, str(index))
                    yield TerrainProblem(path, f"{message} Give {quote(before.do)} a when.", False)
                    break


def _starts_outside(document: DocumentSettings, width: int, height: int) -> Iterator[TerrainProblem]:
    for index, entry in enumerate(document.start):
        cells = _cells_of(entry) if document.templates[entry.template].on_terrain else []
        for x, y in [(x, y) for x, y in cells if not (0 <= x < width and 0 <= y < height)][:1]:
            message = f"the cell [{x}, {y}] is outside the terrain, so no {quote(entry.template)} is put there."
            yield TerrainProblem(
                ("start", str(index)), f"{message} Use one from [0, 0] to [{width - 1}, {height - 1}].", False
            )


def _first_sites(sites: _Sites, mask: Mask) -> Iterator[tuple[int, int, KeyPath]]:
    found = ((x, y, path) for cells, path in sites for x, y in cells[mask[cells[:, 1], cells[:, 0]]])
    return islice(found, _MOST_TOLD)


def _placed(document: DocumentSettings, layout: TerrainLayout) -> Iterator[tuple[str, Integers, KeyPath]]:
    """The role, the cells and the path of all that has a role."""
    for template, shape, cells, _ in layout.placements():
        if role := document.templates[template].role:
            yield role, cells, ("terrain", "map") if shape is None else ("terrain", "shapes", str(shape))
    for index, entry in enumerate(document.start):
        if role := document.templates[entry.template].role:
            inside = [(x, y) for x, y in _cells_of(entry) if 0 <= x < layout.width and 0 <= y < layout.height]
            if inside:
                yield role, np.array(inside), ("start", str(index))


def reachability_problems(document: DocumentSettings) -> Iterator[TerrainProblem]:
    """Warnings about what would never happen, such as bringing food home."""
    yield from _idle_lines(document)
    if document.terrain:
        yield from _starts_outside(document, *document.terrain.sides)
    minds = [each.mind for each in document.templates.values() if each.mind and not each.mind.script]
    if document.terrain is None or not minds:
        return
    layout = TerrainLayout(document, document.terrain, document.seed)
    blocked = np.zeros((layout.height, layout.width), bool)
    sites: dict[str, _Sites] = {"nest": [], "food": []}
    for role, cells, path in _placed(document, layout):
        if role in BLOCKING:
            blocked[cells[:, 1], cells[:, 0]] = True
        elif role in sites:
            sites[role].append((cells, path))

    for x, y, path in _first_sites(sites["nest"], blocked):
        yield TerrainProblem(path, f"the nest at [{x}, {y}] shares its cell with a rock. Move one of them.", False)
    if not sites["nest"]:
        if not any(document.templates[entry.template].role == "nest" for entry in document.start):
            yield TerrainProblem(
                ("terrain",), "there is no nest, so ants have nowhere to bring food. Put one on it.", False
            )
    elif sites["food"] and blocked.any():
        with Uninterrupted():
            from scipy import ndimage  # slow to load, and only terrains need it

        regions = ndimage.label(~blocked, None if all(mind.goals for mind in minds) else [[1] * 3] * 3)[0]
        homes = np.zeros(regions.max() + 1, bool)
        for cells, _ in sites["nest"]:
            homes[regions[cells[:, 1], cells[:, 0]]] = True
        homes[0] = False  # the rocks
        reach = max(min(int(mind.snapshots.reach), max(blocked.shape)) if mind.snapshots else 0 for mind in minds)
        in_reach = ndimage.maximum_filter(homes[regions], 2 * reach + 1)
        for x, y, path in _first_sites(sites["food"], ~in_reach) if homes.any() else ():
            yield TerrainProblem(
                path, f"the food at [{x}, {y}] cannot be reached from a nest. Open a way to it.", False
            )
