"""Saved worlds follow the tables of fields, and every released format opens."""

import io
import json
import zipfile

import numpy as np
import pytest

import sgsandbox as sg
from sgsandbox.engine.fields import ACTOR_FIELDS, APPEARANCE_FIELDS, THING_FIELDS, Field
from sgsandbox.engine.minds.trails import TrailsMind
from tests.support import SAMPLES, fingerprint

COLONY = SAMPLES / "colony-2.sgworld"


def rewritten(path, change):
    sg.World.open(COLONY).save(path)  # so that it has every field of today
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", ["colony-1.sgworld", "colony-2.sgworld"])
def test_a_colony_of_all_minds_opens_whole_and_goes_on(name):
    world = sg.World.open(SAMPLES / name)
    assert (fingerprint(world), world.metrics()["delivered"]) == ("579bb2f132c637e5", 15)
    world.step(60)
    assert (fingerprint(world), world.metrics()["delivered"]) == ("742b0220324abaad", 31)


def test_a_field_that_is_newer_than_the_file_has_its_default(monkeypatch, tmp_path):
    monkeypatch.setattr(TrailsMind, "FIELDS", (*TrailsMind.FIELDS, Field("mood", "i4", default=7, range=(0, 9))))
    for name in ("colony-1.sgworld", "colony-2.sgworld"):
        sg.World.open(SAMPLES / name).save(tmp_path / "again.sgworld")
        with zipfile.ZipFile(tmp_path / "again.sgworld") as archive:
            assert set(np.load(io.BytesIO(archive.read("trails.mood.npy")))) == {7}


def test_a_missing_field_that_the_file_lists_is_damage(tmp_path):
    path = rewritten(tmp_path / "cut.sgworld", lambda members: members.pop("things.scale.npy"))
    with pytest.raises(sg.InputError, match=r"damaged.*things\.scale"):
        sg.World.open(path)


@pytest.mark.parametrize(
    "name",
    [
        f"{prefix}.{field.stored_name}"
        for prefix, fields in {
            "things": THING_FIELDS + APPEARANCE_FIELDS,
            "actors": ACTOR_FIELDS,
            "trails": TrailsMind.FIELDS,
        }.items()
        for field in fields
        if field.range
    ],
)
def test_a_value_outside_its_declared_range_is_refused(name, tmp_path):
    def change(members):
        values, stream = np.load(io.BytesIO(members[f"{name}.npy"])), io.BytesIO()
        values.flat[0] = np.nan if values.dtype.kind == "f" else np.iinfo(values.dtype).max
        np.save(stream, values)
        members[f"{name}.npy"] = stream.getvalue()

    with pytest.raises(sg.InputError, match=f"{name} is out of range"):
        sg.World.open(rewritten(tmp_path / "bad.sgworld", change))


def test_a_mind_is_stored_only_for_its_own_ants():
    world = sg.World.open(COLONY)
    with zipfile.ZipFile(COLONY) as archive:
        lengths = json.loads(archive.read("world.json"))["lengths"]
    for name, template in world.grammar.templates.items():
        lengths[template.mind.kind if template.mind else "trails"] -= world.count(name) * bool(template.mind)
    assert [lengths[kind] for kind in ("trails", "goals", "script", "snapshots")] == [0] * 4
