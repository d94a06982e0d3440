"""Solids as point instancers.

Those that rest are stored once, and hidden before their birth and after their death. Those that change are stored at
every frame. Blender reads no primvar of an instancer. So there is a prototype and a material for each colour, and
the birth steps and counters are also on guide points, in the same order.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pxr import UsdGeom

from sgsandbox.export.growth import recording as columns
from sgsandbox.export.growth.recording import GrowthRecording, SolidGroup
from sgsandbox.export.growth.states import States
from sgsandbox.export.image.quantizing import reduced
from sgsandbox.export.usd.materials import bind, plain_material
from sgsandbox.export.usd.prims import (
    TYPES,
    Animated,
    define,
    extent_of,
    fill_mesh,
    narrow,
    number_attributes,
    primvar,
    usd_array,
)
from sgsandbox.geometry.fusion.bodies import packed
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import to_linear

MOST_COLORS = 64  # of one template
_RESTING_FRAMES = 4


class Instances(NamedTuple):
    group: SolidGroup
    states: States
    is_moving: bool


class SceneContext(NamedTuple):
    """What every part of a scene is written with."""

    root: Any
    materials: Any
    times: dict[int, float]  # by step
    numbers: dict[str, str]  # the birth step and the counters: the names of their primvars, and their own
    glow: float
    wraps: bool


def frame_counts(states: States, steps: Sequence[int]) -> NDArray[np.int64]:
    return np.searchsorted(steps, states.last, "right") - np.searchsorted(steps, states.first)


def instances_of(recording: GrowthRecording) -> Iterator[Instances]:
    for number, group in enumerate(recording.groups):
        states = recording.solids.select(recording.solids.values[:, columns.GROUP] == number)
        frames, repeats = frame_counts(states, recording.steps), np.diff(states.key) == 0
        changes = (np.r_[repeats, False] | np.r_[False, repeats])[: len(frames)]
        moves = changes & (frames < _RESTING_FRAMES) | (changes.any() and frames.sum() < _RESTING_FRAMES * len(frames))
        for is_moving in (False, True):
            if (moves == is_moving).any():
                yield Instances(group, states.select(moves == is_moving), is_moving)


def _add_prototypes(instancer: Any, context: SceneContext, group: SolidGroup, shape: Any, palette: Any) -> None:
    scope = define(UsdGeom.Scope, instancer.GetPrim(), "Prototypes").GetPrim()
    for color in palette:
        name, linear = f"{group.template}_{bytes(color).hex()}", to_linear(color / 255)
        prototype = define(UsdGeom.Mesh, scope, name)
        prototype.GetPrim().GetReferences().AddInternalReference(shape)
        prototype.CreateDisplayColorAttr(usd_array(linear[None]))
        bind(prototype, plain_material(context.materials, name, group.material, linear, context.glow))
        instancer.CreatePrototypesRel().AddTarget(prototype.GetPath())


def add_shape(library: Any, name: str, mesh: Mesh, *, is_two_sided: bool) -> Any:
    shape = define(UsdGeom.Mesh, library, name)
    fill_mesh(shape, mesh, is_two_sided=is_two_sided)
    return shape.GetPath()


def _guide_attributes(context: SceneContext, instancer: Any) -> dict[str, Any]:
    points = define(UsdGeom.Points, context.root, f"{instancer.GetPrim().GetName()}_points")
    points.CreatePurposeAttr(UsdGeom.Tokens.guide)
    own = {"positions": points.CreatePointsAttr(), "extent": points.CreateExtentAttr()}
    return own | number_attributes(points, context.numbers)


def add_instancer(context: SceneContext, instances: Instances, shape: Any) -> Iterator[None]:
    """Yields at each frame."""
    group, states, is_moving = instances
    name = group.template if group.are_things else f"{group.template}_{group.shape}s"
    instancer = define(UsdGeom.PointInstancer, context.root, name + "_moving" * is_moving)
    palette, entries = reduced(packed(states.values[:, columns.COLOR]), MOST_COLORS)
    _add_prototypes(instancer, context, group, shape, palette)
    attributes = {
        "positions": instancer.CreatePositionsAttr(),
        "orientations": instancer.CreateOrientationsAttr(),
        "scales": instancer.CreateScalesAttr(),
        "prototypes": instancer.CreateProtoIndicesAttr(),
        "extent": instancer.CreateExtentAttr(),
        "colors": primvar(instancer, "displayColor", TYPES.Color3fArray).GetAttr(),
    } | number_attributes(instancer, context.numbers)
    if group.are_things:
        attributes["things"] = primvar(instancer, "thing_id", TYPES.IntArray).GetAttr()

    def arrays(rows: NDArray[Any] | slice) -> dict[str, NDArray[Any]]:
        values = states.values[rows]
        center, size = values[:, columns.CENTER], values[:, columns.SIZE]
        return {
            "positions": center,
            "orientations": values[:, columns.ORIENTATION],
            "scales": size,
            "prototypes": narrow(entries[rows]),
            "extent": extent_of(center, np.linalg.norm(size, axis=1, keepdims=True) / 2),
            "colors": to_linear(values[:, columns.COLOR]),
            "things": narrow(states.key[rows] // 2),
        } | dict(zip(context.numbers, values[:, columns.BIRTH :].T, strict=True))

    is_moving |= len(states.key) == 1  # USD takes an array of one for a constant, and does not mask it
    own = {"ids": instancer.CreateIdsAttr()} if is_moving else {"hidden": instancer.CreateInvisibleIdsAttr()}
    animated, keys = Animated(attributes | own, _guide_attributes(context, instancer)), None
    if not is_moving:
        animated.add(0, arrays(slice(None)), glides=False)
    for step, time in context.times.items():
        yield
        is_there = (states.first <= step) & (step <= states.last)
        if is_moving:
            before, keys = keys, states.key[is_there]
            glides = not context.wraps and before is not None and np.array_equal(before, keys)
            animated.add(time, arrays(is_there) | {"ids": keys}, glides=glides)
        else:
            animated.add(time, {"hidden": np.flatnonzero(~is_there).astype(np.int64)}, glides=False)
    animated.finish()
    if not is_moving and own["hidden"].GetNumTimeSamples():
        # Blender reads an instancer anew at each frame only if one of its main arrays has samples.
        for time in (min(context.times.values()), max(context.times.values())):
            attributes["prototypes"].Set(usd_array(narrow(entries)), time)
