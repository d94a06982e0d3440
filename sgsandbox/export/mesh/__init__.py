"""Meshes."""

from dataclasses import replace

from sgsandbox.errors import InputError
from sgsandbox.export.formats import FORMATS
from sgsandbox.export.mesh.model import MeshModel
from sgsandbox.export.mesh.parts import model_of
from sgsandbox.export.output import Output
from sgsandbox.export.sizes import caution_if_huge, megabytes
from sgsandbox.export.source import ExportSource


def _lighter_way(model: MeshModel, byte_count: int) -> str:
    if model.options.solid:
        return "To make it lighter, simplify it with --triangles."
    instanced = FORMATS[".glb"].load_writer().byte_count(replace(model, options=replace(model.options, instanced=True)))
    if 2 * instanced < byte_count:
        way = f"A .glb with --instanced takes about {megabytes(instanced)}"
    elif model.options.instanced and all(part.copies for part in model.parts):
        way = "To make it lighter, choose fewer --templates"
    else:
        way = "To make it lighter, lower the --detail, or write --strands and --paths as curves"
    return f"{way}. A .usdc for Blender and an .html to show are light too."


def write_mesh(source: ExportSource, output: Output) -> list[str]:
    """Returns sentences that the user should read."""
    writer, path = output.format.load_writer(), output.path
    model, notes = model_of(source, output.options)
    needed, maximum, unit = writer.size_limit(model)
    if needed > maximum:
        raise InputError(
            f"This mesh would take {needed:,} {unit}, and a {path.suffix} file ends at {maximum:,}. "
            "Lower the detail, choose fewer templates, grow fewer steps, or make it solid."
            + " A .glb can also be instanced."
            * (not output.options.instanced and not output.options.solid)
        )
    byte_count = writer.byte_count(model)
    caution_if_huge(source, output, byte_count, _lighter_way(model, byte_count))
    writer.write(model, path)
    if any(part.has_radii for part in model.parts) and not output.format.has_radii:
        notes.append(f"Curves have no radii in an {path.suffix} file. To keep them, write a .glb or a .ply.")
    return notes
