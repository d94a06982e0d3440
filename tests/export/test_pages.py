"""Pages, the notebook and the gallery's site, as files. `test_viewer.py` opens them in a browser."""

import html
import re
from base64 import b64decode

import pytest
from typer.testing import CliRunner

import sgsandbox as sg
from sgsandbox.cli.commands import commands_for
from sgsandbox.export.output import resolve
from sgsandbox.export.usd import scene
from sgsandbox.export.web import notebook, page
from sgsandbox.grammar.gallery import gallery_groups
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from sgsandbox.world.gallery_site import build_site
from tests.export.growing import GARDEN
from tests.support import fingerprint, grow, grown

SWARM = "templates: {bee: {flight: {random: 1}}}\nstart: {template: bee, count: 200, spread: 9, position: [0, 0, 20]}"


class Stop(Exception):
    pass


def stop_past(limit):
    def progress(task, part):
        if part > limit:
            raise Stop

    return progress


def test_the_tree_takes_under_2_mb_with_every_step(tmp_path):
    assert grown("tree").export(tmp_path / "a.html") == []
    assert (tmp_path / "a.html").stat().st_size < 2e6


def test_a_long_growth_is_thinned_to_the_budget():
    source = export_source(logged_of(grow(SWARM, 60)))
    (whole, no_notes), (thinned, [note]), (still, _) = (
        page.page_of(source, resolve("a.html", options), budget=budget)
        for options, budget in (({}, 10**6), ({}, 30_000), ({"frames": 1}, 10**6))
    )
    assert no_notes == [] and "thinned to" in note
    assert 10_000 < len(thinned) - len(still) < 30_000 < len(whole) - len(still)


@pytest.mark.parametrize(("name", "kept"), [("a.html", 600), ("a.usdc", 300)])
def test_a_note_tells_of_dropped_steps_unless_that_was_asked_for(tmp_path, name, kept):
    world = grow("{templates: [post], start: post}", 600)
    [note] = world.export(tmp_path / name)
    assert f"thinned to {kept} of its steps" in note and world.export(tmp_path / name, frames=5) == []


def test_the_shown_grammar_has_the_seed_steps_and_overrides_of_the_world(tmp_path):
    world = grow(SWARM, 7, seed=5, overrides={"start.0.count": 3})
    world.export(tmp_path / "a.html")
    [text] = re.findall('<code id="code">(.*?)</code>', (tmp_path / "a.html").read_text("utf-8"), re.S)
    grammar = html.unescape(text)
    assert fingerprint(grow(grammar, sg.loads(grammar).steps)) == fingerprint(world)


@pytest.mark.parametrize("content", ["", "<p>My homework</p>"])
def test_another_page_has_no_recipe(tmp_path, content):
    (tmp_path / "a.html").write_text(content)
    with pytest.raises(sg.InputError, match="has no recipe"):
        sg.World.open(tmp_path / "a.html")


@pytest.mark.parametrize("name", ["a.html", "a.usdc", "a.usdz"])
def test_progress_rises_and_cancelling_keeps_the_old_file(tmp_path, name):
    world, told = grow(GARDEN, 12), []
    world.export(tmp_path / name, progress=lambda task, part: told.append(part))
    assert told == sorted(told) and told[0] < 0.5 and told[-1] == 1
    (tmp_path / name).write_text("precious")
    for limit in (0.3, 0.99):
        with pytest.raises(Stop):
            world.export(tmp_path / name, progress=stop_past(limit))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(("name", "module"), [("a.html", page), ("a.usdc", scene)])
def test_too_many_things_are_refused_before_any_work(tmp_path, monkeypatch, name, module):
    monkeypatch.setattr(module, "MOST_SHOWN", 199)
    with pytest.raises(sg.InputError, match=r"shows 200 things and links.*ends at 199\. Grow fewer steps"):
        grow(SWARM, 3).export(tmp_path / name, progress=stop_past(-1))
    assert not any(tmp_path.iterdir())


def test_a_notebook_gets_less_of_a_slow_world_and_only_the_picture_of_a_large_one(monkeypatch):
    source = export_source(logged_of(grow(SWARM, 20)))
    lengths = []
    for patience in (1e9, 0):
        monkeypatch.setattr(notebook, "PATIENCE", patience)
        lengths.append(len(notebook.notebook_outputs(source, None)["text/html"]))
    assert lengths[0] > lengths[1] + 20_000
    monkeypatch.setattr(notebook, "MOST_SHOWN", 199)
    assert {kind: b64decode(each) for kind, each in notebook.notebook_outputs(source, b"png").items()} == {
        "image/png": b"png"
    }


def test_the_site_links_its_pages_both_ways_and_can_be_built_again(tmp_path, monkeypatch):
    monkeypatch.setattr("sgsandbox.cli.gallery.stop_as_on_ctrl_c", lambda: None)
    monkeypatch.setattr("sgsandbox.cli.gallery.stop_without_finishing_to_compile", lambda: None)
    monkeypatch.setattr("sgsandbox.cli.sources.report_compiling", lambda: None)
    folder = tmp_path / "site"
    for _ in range(2):
        assert CliRunner().invoke(commands_for(["site"]), ["site", str(folder), "wall", "masons"]).exit_code == 0
    linked = set(re.findall(r'(?:href|src)="([^"#:]+)"', (folder / "index.html").read_text("utf-8")))
    assert linked == {"wall.html", "wall.jpg"} == {path.name for path in folder.iterdir()} - {"index.html"}
    assert 'href="index.html"' in (folder / "wall.html").read_text("utf-8")
    assert fingerprint(sg.World.open(folder / "wall.html")) == fingerprint(grown("wall"))


def test_a_site_is_whole_or_absent_and_replaces_no_other(tmp_path):
    [group] = gallery_groups("wall masons")
    twice = [group, group._replace(entries=(group.entries[0]._replace(name="other"),))]
    with pytest.raises(Stop):
        build_site(tmp_path / "site", twice, stop_past(0.55))
    assert not any(tmp_path.iterdir())
    (tmp_path / "index.html").write_text("precious")
    with pytest.raises(sg.InputError, match="is not part of a gallery"):
        build_site(tmp_path, twice, stop_past(-1))
    with pytest.raises(sg.InputError, match="Cannot make the folder"):
        build_site(tmp_path / "index.html", twice, stop_past(-1))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]
