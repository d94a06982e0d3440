"""The triangles and lines of a grammar's forms, and whether each form suits the uses that are made of it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from sgsandbox import arithmetic
from sgsandbox.geometry.figures import Figure, curve_through, surface_of
from sgsandbox.grammar.formula import FormReference, estimate, form_read_by, instructions_in, instructions_of
from sgsandbox.grammar.parse.mesh_files import SurfacePoints, unpacked
from sgsandbox.grammar.parse.source import Source
from sgsandbox.grammar.problems import Location, ProblemCode, Report, quote
from sgsandbox.grammar.schema.document import DocumentSettings, Start
from sgsandbox.grammar.schema.forms import FormSettings
from sgsandbox.grammar.schema.kinds import KeyPath

_NEEDS_AN_INSIDE = ("fill", "keep_inside", "keep_outside")
_EFFORT = 200_000  # instructions for looking for the inside of a formula


@lru_cache(maxsize=8)  # a scan's takes 100 MB
def _figure(form: FormSettings, content: str, engine: int) -> Figure:
    if not form.mesh:
        return curve_through(np.array(form.curve, float))
    mesh, _ = unpacked(content, Path(form.mesh).suffix, engine, fitted=form.size is not None)
    return surface_of(mesh.vertices * (form.size or 1), mesh.triangles)


def uses_of_forms(document: DocumentSettings) -> Iterator[tuple[KeyPath, FormReference]]:
    """The path of a reading is that of its template, and then what is read."""
    for name, template in document.templates.items():
        for key, form in template.flight.kept.items() if template.flight else ():
            yield ("templates", name, "flight", key), form
        for instruction in instructions_of(template) if document.forms else ():
            if instruction.operator == arithmetic.FORM:
                form, part = form_read_by(instruction)
                yield ("templates", name, part.partition(".")[0]), form
    for index, entry in enumerate(document.start):
        if entry.form:
            yield ("start", str(index), "cover" if entry.cover else "fill" if entry.fill else "vertices"), entry.form


def _seems_empty(document: DocumentSettings, form: FormSettings) -> bool:
    """Whether its formula is above 0 at each of a grid of points."""
    operators = {instruction.operator for instruction in instructions_of(form.formula)}
    if form.formula is None or arithmetic.NOISE in operators:  # which only the engine can work out
        return False
    count = int(min(_EFFORT / len(document.forms) / (1 + instructions_in(form.formula)), 3400) ** (1 / 3)) | 1
    box = document.box_of(form)
    axes = np.linspace(*box, count).T if box else [np.sinh(np.linspace(-6, 6, count))] * 3
    known = ({"x": x, "y": y, "height": z, "step": 0} for x, y, z in product(*np.array(axes).tolist()))
    return all((estimate(form.formula, each) or 0) > 0 for each in known)


def _misuse(document: DocumentSettings, key: str, reference: FormReference, figure: Figure | None) -> str | None:
    """`figure` is that of the whole form."""
    form, name = document.forms[reference.name], quote(reference.name)
    if reference.is_edge and not (form.mesh and figure and len(figure.edge.cells)):
        return f"{name} has no edge: only an open mesh has one. Leave edge(...) out."
    if key in _NEEDS_AN_INSIDE and (reference.is_edge or (form.curve and not form.radius)):
        remedy = "Use the form itself." if reference.is_edge else "Give it a radius."
        return f"{key} needs a form with an inside, and a line has none. {remedy}"
    if key in _NEEDS_AN_INSIDE and figure and form.mesh and not figure.is_closed:
        holes = len(figure.edge.cells)
        cause = f"it is open along {holes:,} edges" if holes else "its faces do not all point the same way"
        remedy = (
            f"{'Close it' if holes else 'Recalculate its normals'}, or use {'cover' if key == 'fill' else 'keep_on'}."
        )
        return f"{key} needs a form with an inside, and {name} has none: {cause}. {remedy}"
    if key == "along" and not (form.curve or reference.is_edge):
        return f"along needs a line, and {name} is a surface. Use a curve, or edge(...) of an open mesh."
    if key == "vertices" and not figure:
        return f"{name} has no vertices: only a mesh or a curve has. Use cover, with a count."
    if key in ("cover", "fill") and not figure and document.box_of(form) is None:
        return f"{key} needs to know where to look for {name}. Give that form min and max, or add world.bounds."
    return None


def with_forms(
    source: Source, document: DocumentSettings, location_of: Callable[[KeyPath], Location], report: Report
) -> tuple[DocumentSettings, dict[FormReference, Figure]]:
    """The document with the points of its entries on `vertices`, and the figures, which `position` has not moved."""
    if report.errors:
        return document, {}
    figures = {
        FormReference(name): _figure(
            FormSettings(mesh=form.mesh, size=form.size, curve=form.curve),
            source.meshes.get(form.mesh or "", ""),
            document.engine,
        )
        for name, form in document.forms.items()
        if form.mesh or form.curve
    }
    for path, reference in dict.fromkeys(uses_of_forms(document)):
        figure = figures.get(FormReference(reference.name))
        if message := _misuse(document, path[-1], reference, figure):
            report.error(location_of(path), message, ProblemCode.CONFLICT)
        elif reference.is_edge and figure:
            figures[reference] = figure.edge
        elif path[-1] in _NEEDS_AN_INSIDE and figure and not figure.is_line and figure.overlaps_itself:
            report.warn(
                location_of(path),
                f"{quote(reference.name)} has faces inside itself, so part of its inside will count as outside. "
                "Unite its parts first, with a Boolean in your modeller or by exporting it with --solid.",
                ProblemCode.SUSPICIOUS,
            )
    for name, form in document.forms.items():
        if _seems_empty(document, form):
            report.warn(
                location_of(("forms", name, "formula")),
                f"{quote(name)} seems to have no inside: its formula is above 0 wherever it was tried. "
                "Write one that is below 0 inside, as length(position) - 10 is.",
                ProblemCode.SUSPICIOUS,
            )

    def counted(entry: Start) -> Start:
        if entry.vertices not in figures or not entry.vertices:
            return entry
        points = figures[entry.vertices].points
        return replace(entry, points=SurfacePoints(len(points), points.tolist))

    return replace(document, start=tuple(map(counted, document.start))), figures
