"""The arguments and flags that the commands declare, and their groups in the help."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sgsandbox.export.formats import number_in
from sgsandbox.grammar.schema.look import LOOK, VIEWS

SOURCE = "A grammar file, a gallery name, a saved world, or a PNG or GLB that sgsandbox wrote."
PICTURES, FILMS, MESHES, SOLIDS = "Pictures and films", "Films", "Meshes", "Solids, for printing"
RECORDS = "Records"


class GroupedCommand(TyperCommand):
    """Typer groups options only in its rich help, which is slow to load."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                groups.setdefault(getattr(parameter, "rich_help_panel", None) or usual, []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def flag(group: str, usage: str, help: str) -> Any:
    name, _, metavar = usage.partition(" ")
    return typer.Option(name, metavar=metavar or None, help=help, rich_help_panel=group)


def _length(name: str, help: str) -> Any:
    return typer.Option(name, metavar="LENGTH", help=help, rich_help_panel=SOLIDS, parser=number_in)


Seed = Annotated[int | None, typer.Option(metavar="S", help="Use this seed, not the grammar's.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a parameter or any value, as in start.0.count=3."),
]

Until = Annotated[
    str | None, typer.Option(metavar="FORMULA", help="Stop once this holds, as in 'agents == 0' or 'height > 50'.")
]

Record = Annotated[Path | None, flag(RECORDS, "--record FILE", "Write the measures of each step to a CSV.")]
Measures = Annotated[str | None, flag(RECORDS, "--measures NAME,...", "Record only these, which is faster.")]
Trajectories = Annotated[Path | None, flag(RECORDS, "--trajectories FILE", "Write each step's agents to a CSV.")]
Every = Annotated[int, flag(RECORDS, "--every N", "Record only every so many steps.")]

Size = Annotated[str | None, flag(PICTURES, "--size WxH", "In pixels, up to 12,000 a side.")]
Look = Annotated[str | None, flag(PICTURES, "--look NAME", f"One of {', '.join(LOOK.choices)}.")]
View = Annotated[str | None, flag(PICTURES, "--view NAME", f"One of {', '.join(VIEWS)}.")]
Transparent = Annotated[bool, flag(PICTURES, "--transparent", "Leave the sky and ground out of a PNG.")]

Film = Annotated[str | None, flag(FILMS, "--film KIND", "growth (the default) or turntable.")]
Frames = Annotated[int | None, flag(FILMS, "--frames N", "How many frames.")]
Fps = Annotated[float | None, flag(FILMS, "--fps N", "Frames a second. Default: 30, or 25 for a GIF.")]

Agents = Annotated[bool, flag(MESHES, "--agents", "Include the agents.")]
Templates = Annotated[list[str] | None, flag(MESHES, "--templates NAME,...", "Take only these templates.")]
Detail = Annotated[int | None, flag(MESHES, "--detail N", "Of what is round, from 1 to 5. Default: 3.")]
Paths = Annotated[str | None, flag(MESHES, "--paths KIND", "Add the agents' paths, as curves or tubes.")]

Solid = Annotated[bool, flag(SOLIDS, "--solid", "Fuse a mesh into one watertight body.")]
Height = Annotated[str | None, _length("--height", "Scale it to this height, in millimetres or as in 8cm or 3in.")]
Base = Annotated[str | None, _length("--base", "Stand it on a plate of this thickness.")]
Thickness = Annotated[str | None, _length("--thickness", "Widen the blocks that are thinner than this.")]
DropLoose = Annotated[bool, flag(SOLIDS, "--drop-loose", "Leave out loose pieces.")]
