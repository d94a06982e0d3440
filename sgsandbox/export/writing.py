"""Checking and writing any output. Writers are imported on use, so that only a picture loads Panda3D."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from sgsandbox.errors import InputError, missing_extra
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import Output
from sgsandbox.export.progress import Work, finish
from sgsandbox.files import check_writable
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema.scalars import unknown_template
from sgsandbox.interrupts import Uninterrupted

if TYPE_CHECKING:
    from sgsandbox.export.source import ExportSource
    from sgsandbox.render.camera import Camera
    from sgsandbox.render.device import Device


def check(output: Output, grammar: Grammar | None = None) -> None:
    """Raises now what `write` would raise after a long run. Template names are checked only if a grammar is given."""
    if (extra := output.format.extra) and find_spec(extra.module) is None:
        raise missing_extra(extra.needed_by, extra.name)
    for name in output.options.templates:
        if grammar and name not in (known := [*grammar.templates, *grammar.links]):
            raise InputError(unknown_template(name, known))
    check_writable(output.first_file)


def write(source: "ExportSource", output: Output) -> list[str]:
    """Any format but a saved world. Returns sentences that the user should read."""
    check(output, source.grammar)
    if output.format.is_rendered:
        shown, notes = as_shown(source, output.options)
        finish(render_work(shown, output), source.progress)
        return notes
    if output.format.kind == "mesh":
        with Uninterrupted():
            from sgsandbox.export.mesh import write_mesh

        return write_mesh(source, output)
    return list(output.format.load_writer()(source, output))


def as_shown(source: "ExportSource", options: ExportOptions) -> tuple["ExportSource", list[str]]:
    """What a picture is to draw: the world, or its solid with notes on that. Fusing needs no graphics."""
    if not options.solid:
        return source, []
    with Uninterrupted():
        from sgsandbox.export.image.solid_scene import solid_source

    return solid_source(source, options)


def render_work(
    source: "ExportSource", output: Output, *, device: "Device | None" = None, camera: "Camera | None" = None
) -> Work:
    """A picture or a film of what `as_shown` gives.

    With no `device`, it opens one of its own. A `camera` overrides the grammar's.
    """
    with Uninterrupted():
        from sgsandbox.export.image.film import film_work
        from sgsandbox.export.image.picture import picture_work

    check(output)
    yield from (film_work if output.format.kind == "film" else picture_work)(source, output, device, camera)
