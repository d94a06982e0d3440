"""The commands that show the gallery."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sgsandbox.cli.progress import reporting
from sgsandbox.cli.stopping import stop_as_on_ctrl_c, stop_without_finishing_to_compile
from sgsandbox.errors import InputError
from sgsandbox.grammar.gallery import GalleryGroup, gallery_groups
from sgsandbox.grammar.problems import quote
from sgsandbox.interrupts import Uninterrupted


def _groups_with(words: list[str] | None) -> list[GalleryGroup]:
    search = " ".join(words or [])
    if not (found := gallery_groups(search)):
        groups = ", ".join(group.name for group in gallery_groups())
        raise InputError(f"Nothing in the gallery matches {quote(search)}. Try fewer words, or a group: {groups}.")
    return found


def list_gallery(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="List only those with all these words.")
    ] = None,
) -> None:
    rows = [(entry.name, group.name, entry.description) for group in _groups_with(words) for entry in group.entries]
    name_width, group_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    for name, group, description in rows:
        print(f"{name:{name_width}}  {group:{group_width}}  {description}")


def site(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write it.")],
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="Take only the grammars with all these words.")
    ] = None,
) -> None:
    groups = _groups_with(words)
    with Uninterrupted():
        from sgsandbox.cli.sources import report_compiling
        from sgsandbox.world.gallery_site import build_site

    stop_without_finishing_to_compile()
    stop_as_on_ctrl_c()
    report_compiling()
    with reporting() as report:
        index = build_site(folder, groups, report)
    print(f"Wrote {index}", file=sys.stderr)
