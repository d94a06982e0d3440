"""Errors and warnings about ants and their terrain."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sgsandbox.grammar.kinds import Path
from sgsandbox.grammar.landscape import Flaw, Landscape
from sgsandbox.grammar.problems import quote
from sgsandbox.grammar.schema import Document, Start
from sgsandbox.grammar.schema.minds import Line
from sgsandbox.grammar.schema.terrain import BLOCKING, Cell

_MOST_TOLD = 3


def flaws_of(document: Document) -> Iterator[Flaw]:
    """Those that are quick to find, for the grammar's own seed."""
    yield from _of_templates(document)
    if document.terrain is None:
        return
    if document.world.wraps:
        yield Flaw(("world", "bounds", "edge"), "a world with a terrain cannot wrap. Use bounce or remove.", True)
    landscape = Landscape(document, document.terrain, document.seed)
    yield from landscape.flaws
    for kind, are_agents in (("agents", True), ("blocks", False)):
        alike = {name for name, template in document.templates.items() if template.is_agent == are_agents}
        total = sum(len(patch.cells) * patch.copies for patch in landscape.patches if patch.template in alike)
        if total > (limit := getattr(document.world.limits, kind)):
            message = f"the terrain has {total:,} {kind}, beyond the limit of {limit:,}. Raise world.limits.{kind}."
            yield Flaw(("terrain",), message, True)


def _of_templates(document: Document) -> Iterator[Flaw]:
    for name, template in document.templates.items():
        path = ("templates", name, "mind" if template.mind else "role")
        if template.on_terrain and document.terrain is None:
            yield Flaw(path, f"{quote(name)} needs a terrain. Add one, as in terrain: {{size: [50, 50]}}.", True)
        elif template.mind:
            for scent_name in template.mind.scents:
                scent, on_edges = document.scents.get(scent_name), template.mind.goals is not None
                if scent is None:
                    yield Flaw(path, f"this mind needs the scent {quote(scent_name)}. Add it under scents.", True)
                elif scent.min or not scent.flat or scent.cell != 1 or scent.edges != on_edges:
                    remedy = f"Give it edges: {str(on_edges).lower()}, and no min, max, cell or flat."
                    message = f"the mind of {quote(name)} needs this scent to lie on the terrain. {remedy}"
                    yield Flaw(("scents", scent_name), message, True)


def _cells_of(entry: Start) -> list[Cell]:
    """Where that is plain from the text."""
    spots = entry.points or ((entry.position,) if entry.copies == 1 and not entry.scattered else ())
    return [(math.floor(x), math.floor(y)) for x, y, _ in spots if isinstance(x, float) and isinstance(y, float)]


def _idle_lines(document: Document) -> Iterator[Flaw]:
    """Lines look like steps that are taken one after the other."""
    for name, template in document.templates.items():
        script = template.mind and template.mind.script
        for place, lines in script.lists().items() if script else ():
            for index, (before, line) in enumerate(pairwise(lines), start=1):
                if script and script.action_of(before) and before == Line(do=before.do):
                    message = f"{quote(line.do)} is never done, as only the first line that applies decides."
                    path = ("templates", name, "mind", "script", *place, str(index))
                    yield Flaw(path, f"{message} Give {quote(before.do)} a when.", False)
                    break


def _strays(document: Document, width: int, height: int) -> Iterator[Flaw]:
    for index, entry in enumerate(document.start):
        beside = [(x, y) for x, y in _cells_of(entry) if not (0 <= x < width and 0 <= y < height)]
        for x, y in beside[:1] if document.templates[entry.template].on_terrain else ():
            message = f"the cell [{x}, {y}] is outside the terrain, so no {quote(entry.template)} is put there."
            yield Flaw(("start", str(index)), f"{message} Use one from [0, 0] to [{width - 1}, {height - 1}].", False)


def dead_ends_of(document: Document) -> Iterator[Flaw]:
    """Warnings about what would never happen, such as bringing food home."""
    yield from _idle_lines(document)
    if document.terrain:
        yield from _strays(document, *document.terrain.sides)
    minds = [each.mind for each in document.templates.values() if each.mind and not each.mind.script]
    if document.terrain is None or not minds:
        return
    landscape = Landscape(document, document.terrain, document.seed)
    blocked = landscape.mask_of(*BLOCKING)
    sites: dict[str | None, list[tuple[Cell, Path]]] = {"nest": [], "food": []}
    for patch in landscape.patches:
        path: Path = ("terrain", "map") if patch.shape is None else ("terrain", "shapes", str(patch.shape))
        if (role := document.templates[patch.template].role) in sites:
            sites[role] += [((x, y), path) for x, y in patch.cells.tolist()]
    for index, entry in enumerate(document.start):
        role = document.templates[entry.template].role
        for x, y in _cells_of(entry):
            if 0 <= x < landscape.width and 0 <= y < landscape.height:
                blocked[y, x] |= role in BLOCKING
                sites.get(role, []).append(((x, y), ("start", str(index))))

    for (x, y), path in [site for site in sites["nest"] if blocked[site[0][::-1]]][:_MOST_TOLD]:
        yield Flaw(path, f"the nest at [{x}, {y}] shares its cell with a rock. Move one of them.", False)
    if not sites["nest"]:
        if not any(document.templates[entry.template].role == "nest" for entry in document.start):
            yield Flaw(("terrain",), "there is no nest, so ants have nowhere to bring food. Put one on it.", False)
    elif sites["food"] and blocked.any():
        from scipy import ndimage  # slow to load, and only terrains need it

        regions = ndimage.label(~blocked, None if all(mind.goals for mind in minds) else [[1] * 3] * 3)[0]
        homes = list({regions[y, x] for (x, y), _ in sites["nest"]} - {0})
        reach = max(min(int(mind.snapshots.reach), max(blocked.shape)) if mind.snapshots else 0 for mind in minds)
        in_reach = ndimage.maximum_filter(np.isin(regions, homes), 2 * reach + 1)
        for (x, y), path in [site for site in sites["food"] if homes and not in_reach[site[0][::-1]]][:_MOST_TOLD]:
            yield Flaw(path, f"the food at [{x}, {y}] cannot be reached from a nest. Open a way to it.", False)
