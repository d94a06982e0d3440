"""Maps up to the limit of cells, however their text was saved."""

import pytest

import sgsandbox as sg
from sgsandbox.grammar import limits
from tests.support import cells, errors_of

KINDS = "templates: {rock: {role: fixed}}\n"
ENDINGS = ["\n", "\r\n", "\r"]


def written(folder, text, ending="\n", encoding="utf-8", *, inline=False):
    if inline:
        text = "".join(f"  {row}\n" for row in text.splitlines())
        (folder / "yard.yaml").write_text(f"{KINDS}terrain:\n map: |\n{text}", encoding, newline=ending)
    else:
        (folder / "yard.map").write_text(text, encoding, newline=ending)
        (folder / "yard.yaml").write_text(KINDS + "terrain: {file: yard.map}")
    return folder / "yard.yaml"


@pytest.mark.parametrize(
    ("width", "space", "ending", "encoding", "inline"),
    [
        (2048, "", "\r", "utf-8-sig", False),
        (2048, " ", "\r\n", "utf-16", False),
        (2048, " ", "\r\n", "utf-16", True),
        (1, " ", "\r\n", "utf-16", False),
    ],
)
def test_the_largest_map_loads_and_comes_back_from_files(tmp_path, width, space, ending, encoding, inline):
    height = limits.TERRAIN_CELLS // width
    free = f".{space}"
    text = f"{free * (width - 1)}#{space}\n" + f"{free * width}\n" * (height - 1)
    world = sg.World(sg.load(written(tmp_path, text, ending, encoding, inline=inline)))
    world.save(tmp_path / "yard.sgworld")
    world.export(tmp_path / "yard.glb")
    for path in tmp_path.glob("yard.*ma*"):
        path.unlink()
    for name in ("yard.sgworld", "yard.glb"):
        opened = sg.World.open(tmp_path / name)
        assert opened.grammar.terrain.sides == (width, height) and cells(opened, "rock") == [(width - 1, height - 1)]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("inline", [False, True])
@pytest.mark.parametrize("text", ["..#\n...", ". . #\n. . .\n", "type octile\nheight 2\nwidth 3\nmap\n..#\n\n...\n"])
def test_line_ends_make_no_difference(tmp_path, text, inline, ending):
    world = sg.World(sg.load(written(tmp_path, text, ending, inline=inline)))
    assert world.grammar.terrain.sides == (3, 2) and cells(world, "rock") == [(2, 1)]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_bad_row_is_found_on_its_line(tmp_path, ending):
    for row, message in (("..", "row 3 of the map has 2 cells"), (".x.", "row 3, column 2 of the map has 'x'")):
        with pytest.raises(sg.GrammarError, match=f"yard.map:4:1: {message}"):
            sg.load(written(tmp_path, f"...\n\n...\n{row}\n...", ending))
    barless = KINDS + "terrain:\n  map:\n    ....\n    #..#\n"
    assert ":3:3: rows that begin with # would be lost" in errors_of(barless.replace("\n", ending))[0]


def test_a_map_with_too_many_cells_is_told_so(tmp_path):
    with pytest.raises(sg.GrammarError, match=r"a map of 4,194,305 cells is too large .* It may have 4,194,304"):
        sg.load(written(tmp_path, ".\n" * (limits.TERRAIN_CELLS + 1)))


def test_an_empty_map_file_is_not_told_to_use_yaml(tmp_path):
    with pytest.raises(sg.GrammarError, match=r"yard\.map:1:1: the map has no rows\. Put some in it"):
        sg.load(written(tmp_path, "\n"))


def test_only_the_map_may_pass_the_limit_of_bytes():
    text = KINDS + "terrain: {map: ..#}\ndescription: " + "x" * limits.FILE_BYTES
    assert "a grammar may have 2,000,000 bytes" in errors_of(text)[0]
