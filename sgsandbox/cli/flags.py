"""The arguments and flags that the commands declare, and their groups in the help."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sgsandbox.grammar.schema.look import LOOK, VIEWS

SOURCE = "A grammar file, a gallery name, a saved world, or a PNG or GLB that sgsandbox wrote."
PICTURES, FILMS, MESHES, SOLIDS = "Pictures and films", "Films", "Meshes", "Solids, for printing"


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


def _flag(group: str, usage: str, help: str) -> Any:
    name, _, metavar = usage.partition(" ")
    return typer.Option(name, metavar=metavar or None, help=help, rich_help_panel=group)


Seed = Annotated[int | None, typer.Option(metavar="S", help="Use this seed, not the grammar's.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="PATH=VALUE", help="Change a parameter or any value, as in start.0.count=3."),
]

Size = Annotated[str | None, _flag(PICTURES, "--size WxH", "In pixels, up to 12,000 a side.")]
Look = Annotated[str | None, _flag(PICTURES, "--look NAME", f"One of {', '.join(LOOK.choices)}.")]
View = Annotated[str | None, _flag(PICTURES, "--view NAME", f"One of {', '.join(VIEWS)}.")]
Transparent = Annotated[bool, _flag(PICTURES, "--transparent", "Leave the sky and ground out of a PNG.")]

Film = Annotated[str | None, _flag(FILMS, "--film KIND", "growth (the default) or turntable.")]
Frames = Annotated[int | None, _flag(FILMS, "--frames N", "How many frames.")]
Fps = Annotated[float | None, _flag(FILMS, "--fps N", "Frames a second. Default: 30, or 25 for a GIF.")]

Agents = Annotated[bool, _flag(MESHES, "--agents", "Include the agents.")]
Templates = Annotated[list[str] | None, _flag(MESHES, "--templates NAME,...", "Take only these templates.")]
Detail = Annotated[int | None, _flag(MESHES, "--detail N", "Of what is round, from 1 to 5. Default: 3.")]
Paths = Annotated[str | None, _flag(MESHES, "--paths KIND", "Add the agents' paths, as curves or tubes.")]

Solid = Annotated[bool, _flag(SOLIDS, "--solid", "Fuse a mesh into one watertight body.")]
Height = Annotated[float | None, _flag(SOLIDS, "--height MM", "Scale it to this height.")]
Base = Annotated[float | None, _flag(SOLIDS, "--base MM", "Stand it on a plate of this thickness.")]
Thickness = Annotated[float | None, _flag(SOLIDS, "--thickness MM", "Widen the blocks that are thinner than this.")]
DropLoose = Annotated[bool, _flag(SOLIDS, "--drop-loose", "Leave out loose pieces.")]
