"""The static page. It is built as a tree of elements, so users' text cannot become markup."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from sgsandbox.explore.experiment import shown
from sgsandbox.explore.folder import Folder
from sgsandbox.explore.grid import RunGrid, Thumbnail, format_number
from sgsandbox.explore.plots import Plot
from sgsandbox.explore.sheet import BLANK, DANGER, FAINT, INK, PAPER

_STYLE = f"""
body {{ margin: 28px; font: 14px/1.4 system-ui, sans-serif; color: {INK}; background: {PAPER}; }}
h1 {{ margin: 0; font-weight: 500; }}
a {{ color: #1b7f79; }}
main {{ display: grid; gap: 16px 12px; margin-top: 20px; }}
figure {{ margin: 0; overflow-wrap: anywhere; }}
img, .blank {{ display: block; width: 100%; aspect-ratio: 4 / 3; border-radius: 6px; background: {BLANK}; }}
.blank {{ align-self: start; }}
.axis {{ text-align: center; align-self: center; }}
.error {{ color: {DANGER}; }}
p, details {{ margin: 0; color: {FAINT}; }}
summary {{ cursor: pointer; }}
body > details {{ margin-top: 12px; }}
.plots {{ display: grid; grid-template-columns: repeat(auto-fill, min(100%, 520px)); gap: 16px 12px; margin-top: 8px; }}
svg {{ display: block; width: 100%; height: auto; margin-bottom: 4px; border-radius: 6px; }}
"""


def write_page(folder: Folder, run_grid: RunGrid, plots: Sequence[Plot] = (), *, plots_lead: bool = False) -> None:
    """Unless the plots lead, they are folded away above the runs."""
    page = Element("html", lang="en")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width")
    _add(head, "title", run_grid.title)
    _add(head, "style", _STYLE)
    _add(body, "h1", run_grid.title)
    subtitle = _add(body, "p", f"{run_grid.subtitle} Each run leads to its grammar. ")
    _add(subtitle, "a", "All runs", href="results.csv").tail = " · "
    _add(subtitle, "a", "Means over seeds", href="summary.csv")
    if plots:
        _add_plots(SubElement(body, "details", {"open": ""} if plots_lead else {}), plots)
    columns = f"{'max-content ' if run_grid.axes else ''}repeat({run_grid.columns}, minmax(130px, 400px))"
    grid = SubElement(body, "main", style=f"grid-template-columns: {columns}")
    if run_grid.axes:
        across, down = run_grid.axes
        for label in (f"{down.name} ↑ {across.name} →", *across.labels):
            _add(grid, "b", label, "axis")
    for index, tile in enumerate(run_grid.tiles):
        if run_grid.axes and index % run_grid.columns == 0:
            _add(grid, "b", down.labels[index // run_grid.columns], "axis")
        if tile:
            _add_tile(SubElement(grid, "figure"), tile, folder)
        else:
            _add(grid, "div", "", "blank" if run_grid.axes else "")
    folder.write_summary("index.html", b"<!doctype html>\n" + tostring(page, "utf-8", "html") + b"\n")


def _add(parent: Element, tag: str, text: str, style: str = "", **attributes: str) -> Element:
    element = SubElement(parent, tag, {"class": style} if style else {}, **attributes)
    element.text = text
    return element


def _add_plots(section: Element, plots: Sequence[Plot]) -> None:
    _add(section, "summary", "Plots")
    row = _add(section, "div", "", "plots")
    for plot in plots:
        figure = SubElement(row, "figure")
        figure.append(plot.svg)
        _add(_add(figure, "figcaption", f"{plot.caption} "), "a", "SVG", href=plot.file)


def _add_tile(card: Element, tile: Thumbnail, folder: Folder) -> None:
    run = tile.run
    grammar, picture = folder.link(run.number, ".yaml"), folder.link(run.number, ".png")
    link = SubElement(card, "a", href=grammar) if grammar else SubElement(card, "div")
    if picture:
        SubElement(link, "img", src=picture, alt=f"Run {run.number}", loading="lazy")
    _add(link, "span", tile.title)
    _add(card, "p", " · ".join(tile.lines))
    if run.error:
        _add(card, "p", run.error, "error")
    details = SubElement(card, "details")
    _add(details, "summary", "Values and measures")
    facts = {**{path: shown(value) for path, value in run.values.items()}, "seed": str(run.seed)}
    for name, text in (*facts.items(), *((name, format_number(value)) for name, value in run.measures.items())):
        _add(details, "div", f"{name}: {text}")
