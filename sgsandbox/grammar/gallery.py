"""The gallery in groups, with the words that go with each picture, for the window, the command line and the docs."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.parse.parser import Parser
from sgsandbox.grammar.parse.text_files import read_text
from sgsandbox.grammar.problems import Report
from sgsandbox.resources import ASSETS, gallery

_UNLISTED = "others", "Grammars that were added to the gallery's folder."


class GalleryEntry(NamedTuple):
    """In its texts, names from the grammar stand between backticks."""

    name: str
    path: Path
    title: str
    description: str
    watch: str
    try_: str
    shows: str  # the parts of the language, or the published model, that it is an example of

    @property
    def thumbnail(self) -> Path:
        return ASSETS / "thumbnails" / f"{self.name}.jpg"


class GalleryGroup(NamedTuple):
    name: str
    description: str
    entries: tuple[GalleryEntry, ...]


def _keys_of(path: Path) -> dict[str, Node]:
    return Parser(Report()).parse(read_text(path), str(path)).entries


def gallery_entry(path: Path, shows: str = "") -> GalleryEntry:
    """Reads only the words, without the wait for meshes and terrain."""
    texts = {key: node.text for key, node in _keys_of(path).items()}
    description, watch, try_ = (texts.get(key, "") for key in ("description", "watch", "try"))
    return GalleryEntry(path.stem, path, texts.get("name", path.stem), description, watch, try_, shows)


@cache
def _all_groups() -> tuple[GalleryGroup, ...]:
    paths, groups = gallery(), []
    for name, group in _keys_of(ASSETS / "gallery.yaml").items():
        listed = group.entries["grammars"].entries
        entries = tuple(gallery_entry(paths.pop(each), shows.text) for each, shows in listed.items() if each in paths)
        groups.append(GalleryGroup(name, group.entries["description"].text, entries))
    return *groups, GalleryGroup(*_UNLISTED, tuple(map(gallery_entry, paths.values())))


def gallery_groups(search: str = "") -> list[GalleryGroup]:
    """Each grammar once, in the order to show them; or those whose texts have a word that begins with each of these."""
    wanted = _words(search)

    def is_found(group: GalleryGroup, entry: GalleryEntry) -> bool:
        words = _words(f"{group.name} {entry.name} {entry.title} {entry.description} {entry.watch} {entry.shows}")
        return all(any(word.startswith(each) for word in words) for each in wanted)

    groups = (
        group._replace(entries=tuple(entry for entry in group.entries if is_found(group, entry)))
        for group in _all_groups()
    )
    return [group for group in groups if group.entries]


def _words(text: str) -> list[str]:
    """Without a final s, so that a plural finds its singular."""
    words = re.findall(r"\w+", text.casefold())
    return [word.removesuffix("s") if len(word) > 3 else word for word in words]
