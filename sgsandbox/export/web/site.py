"""The gallery as a static site: an index, and a page and a thumbnail for each grammar."""

import contextlib
from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import quote

from sgsandbox.errors import InputError
from sgsandbox.export.output import resolve
from sgsandbox.export.progress import Progress
from sgsandbox.export.source import ExportSource
from sgsandbox.export.web.page import page_of, viewer_file
from sgsandbox.files import check_writable, file_set_in
from sgsandbox.grammar.gallery import GalleryEntry, GalleryGroup

INDEX = "index.html"
GROWTH_BYTES = 3_000_000  # of each page, which is to come over a school's network
_MARK = b'<meta name="generator" content="sgsandbox gallery">'
_GROWING_SHARE = 0.3
Grow = Callable[[GalleryEntry, Progress], ExportSource]


def _card(entry: GalleryEntry, byte_count: int) -> str:
    name = quote(entry.name)
    picture = f'<img src="{name}.jpg" alt="" loading="lazy">' if entry.thumbnail.exists() else ""
    return (
        f'<a href="{name}.html">{picture}<h3>{escape(entry.title)} <small>{max(byte_count / 1e6, 0.1):.1f} MB</small>'
        f"</h3><p>{escape(entry.description.replace('`', ''))}</p></a>"
    )


def _index(groups: Sequence[GalleryGroup], byte_counts: dict[str, int]) -> bytes:
    links, sections = [], []
    for group in groups:
        anchor, heading = quote(group.name.replace(" ", "-")), escape(group.name.capitalize())
        cards = "\n".join(_card(entry, byte_counts[entry.name]) for entry in group.entries)
        links.append(f'<a href="#{anchor}">{heading}</a>')
        sections.append(
            f'<section id="{anchor}"><h2>{heading}</h2><p>{escape(group.description)}</p>\n<div>{cards}</div></section>'
        )
    index = Template(viewer_file("gallery.html"))
    return index.substitute(mark=_MARK.decode(), links="".join(links), sections="\n".join(sections)).encode()


def _check(folder: Path, entries: Sequence[GalleryEntry]) -> None:
    """Only an earlier gallery is written over."""
    paths = [folder / INDEX, *(folder / f"{each.name}{suffix}" for each in entries for suffix in (".html", ".jpg"))]
    for path in paths:
        check_writable(path)
    if not (paths[0].exists() and _MARK in paths[0].read_bytes()):
        for path in filter(Path.exists, paths):
            raise InputError(f"{path} is not part of a gallery, and would be replaced. Choose another folder.")


def _write_files(folder: Path, groups: Sequence[GalleryGroup], grow: Grow, progress: Progress) -> None:
    entries, byte_counts = [entry for group in groups for entry in group.entries], {}
    _check(folder, entries)

    def within(number: int, start: float, share: float) -> Progress:
        return lambda _, part: progress(entries[number].name, (number + start + share * part) / len(entries))

    with file_set_in(folder) as files:
        for number, entry in enumerate(entries):
            source = grow(entry, within(number, 0, _GROWING_SHARE))
            source = source._replace(progress=within(number, _GROWING_SHARE, 1 - _GROWING_SHARE))
            output = resolve(folder / f"{entry.name}.html", {})
            page = page_of(source, output, budget=GROWTH_BYTES, home=INDEX)[0].encode(errors="replace")
            byte_counts[entry.name] = len(page)
            files.write(output.path, page)
            if entry.thumbnail.exists():
                files.write(output.path.with_suffix(".jpg"), entry.thumbnail.read_bytes())
        files.write(folder / INDEX, _index(groups, byte_counts))


def write_site(folder: Path, groups: Sequence[GalleryGroup], grow: Grow, progress: Progress) -> None:
    """All of its files, or none."""
    is_new = not folder.exists()
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}. Choose another place.") from error
    try:
        _write_files(folder, groups, grow, progress)
    except BaseException:
        if is_new:
            with contextlib.suppress(OSError):
                folder.rmdir()
        raise
