"""The docs as web pages, since a school computer has nothing that shows Markdown."""

import re
import shutil
from pathlib import Path

from markdown_it import MarkdownIt

from devtools.kit.systems import ROOT

_LINK = r'(?:\]\(|src="|href=")([\w./-]+)[)#"]'
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>sgsandbox</title>
<style>
body { font: 16px/1.5 sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em }
img { max-width: 100% }
pre { background: #f3f3f3; padding: 0.8em; overflow: auto }
table { border-collapse: collapse }
td, th { border: 1px solid #ccc; padding: 0.3em 0.6em; text-align: left; vertical-align: top }
</style>
"""


def _page(markdown: str) -> str:
    parser = MarkdownIt().enable("table")
    tokens = parser.parse(re.sub(r"(\]\([\w./-]+)\.md\b", r"\1.html", markdown))
    for place, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", tokens[place + 1].content).lower().replace(" ", "-"))
    return _HEAD + parser.renderer.render(tokens, parser.options, {})


def write_manual(folder: Path) -> None:
    """The README, and every file that links lead to from it."""
    unread, seen = {ROOT / "README.md"}, set[Path]()
    while unread:
        seen.add(source := unread.pop())
        target = folder / source.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".md":
            text = source.read_text(encoding="utf-8")
            target.with_suffix(".html").write_text(_page(text), encoding="utf-8")
            unread |= {(source.parent / name).resolve() for name in re.findall(_LINK, text)} - seen
        elif source.is_dir():
            unread |= set(source.iterdir()) - seen
        else:
            shutil.copy(source, target)
