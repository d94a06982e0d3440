"""Meshes."""

from sgsandbox.errors import InputError
from sgsandbox.export.mesh.parts import model_of
from sgsandbox.export.output import Output
from sgsandbox.export.source import ExportSource


def write_mesh(source: ExportSource, output: Output) -> list[str]:
    """Returns sentences that the user should read."""
    writer, path = output.format.load_writer(), output.path
    model, notes = model_of(source, output.options)
    needed, maximum, unit = writer.size_limit(model)
    if needed > maximum:
        raise InputError(
            f"This mesh would take {needed:,} {unit}, and a {path.suffix} file ends at {maximum:,}. "
            "Lower the detail, choose fewer templates, grow fewer steps, or make it solid."
        )
    writer.write(model, path)
    if any(part.has_radii for part in model.parts) and not output.format.has_radii:
        notes.append(f"Curves have no radii in an {path.suffix} file. To keep them, write a .glb or a .ply.")
    return notes
