"""Growing the gallery's grammars for its static site."""

from collections.abc import Sequence
from pathlib import Path

from sgsandbox.export.progress import Progress
from sgsandbox.export.source import ExportSource
from sgsandbox.export.web.site import INDEX, write_site
from sgsandbox.grammar.gallery import GalleryEntry, GalleryGroup
from sgsandbox.grammar.loading import load
from sgsandbox.world import World, logged_of
from sgsandbox.world.export_source import export_source


def _grown(entry: GalleryEntry, progress: Progress) -> ExportSource:
    world = World(load(entry.path))
    for step in range(world.grammar.steps):
        progress("Growing", step / world.grammar.steps)
        world.step()
    return export_source(logged_of(world))


def build_site(folder: Path, groups: Sequence[GalleryGroup], progress: Progress) -> Path:
    """Returns the path of its index."""
    write_site(folder, groups, _grown, progress)
    return folder / INDEX
