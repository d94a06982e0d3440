"""Stages, names, meshes and values over time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pxr import Kind, Sdf, Tf, Usd, UsdGeom, Vt

from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats

TYPES = Sdf.ValueTypeNames
_ARRAYS = {
    ("f", ()): (Vt.FloatArray, np.float32),
    ("f", (2,)): (Vt.Vec2fArray, np.float32),
    ("f", (3,)): (Vt.Vec3fArray, np.float32),
    ("f", (4,)): (Vt.QuathArray, np.float16),
}


def usd_array(values: NDArray[Any]) -> Any:
    """Rows of four are quaternions, and only 64-bit integers stay so wide."""
    whole = (Vt.Int64Array, np.int64) if values.dtype == np.int64 else (Vt.IntArray, np.int32)
    kind, dtype = _ARRAYS.get((values.dtype.kind, values.shape[1:]), whole)
    return kind.FromNumpy(np.ascontiguousarray(values, dtype)) if len(values) else kind()


def narrow(values: ArrayLike) -> NDArray[np.int32]:
    return np.asarray(values).astype(np.int32)


def new_stage(title: str, up: str) -> tuple[Any, Any]:
    """Returns it with its root prim, which is named after the title."""
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageUpAxis(stage, up)
    UsdGeom.SetStageMetersPerUnit(stage, 1.0)
    root = define(UsdGeom.Xform, stage.GetPseudoRoot(), title).GetPrim()
    Usd.ModelAPI(root).SetKind(Kind.Tokens.component)
    stage.SetDefaultPrim(root)
    stage.GetRootLayer().customLayerData = {"creator": "sgsandbox"}
    return stage, root


def identifier(name: str, is_taken: Callable[[str], object]) -> str:
    """In ASCII, since older readers refuse other names."""
    valid: str = Tf.MakeValidIdentifier(name.encode("ascii", "replace").decode()[:100])
    while is_taken(valid):
        valid += "_"
    return valid


def child_path(parent: Any, name: str) -> Any:
    return parent.GetPath().AppendChild(identifier(name, parent.GetChild))


def define(schema: Any, parent: Any, name: str) -> Any:
    made = schema.Define(parent.GetStage(), child_path(parent, name))
    _keep_name(made.GetPrim(), made.GetPrim().GetName(), name)
    return made


def _keep_name(made: Any, valid: str, name: str) -> None:
    if valid != name:
        made.SetDisplayName(name.encode(errors="replace").decode())


def extent_of(points: Floats, reach: Floats | float = 0.0) -> Floats:
    return np.array([(points - reach).min(axis=0), (points + reach).max(axis=0)]) if len(points) else np.zeros((2, 3))


def fill_mesh(usd_mesh: Any, mesh: Mesh, *, is_two_sided: bool) -> None:
    usd_mesh.CreatePointsAttr(usd_array(mesh.vertices))
    usd_mesh.CreateNormalsAttr(usd_array(mesh.normals))
    usd_mesh.CreateFaceVertexIndicesAttr(usd_array(narrow(mesh.triangles).ravel()))
    usd_mesh.CreateFaceVertexCountsAttr(usd_array(np.full(len(mesh.triangles), 3, np.int32)))
    usd_mesh.CreateExtentAttr(usd_array(extent_of(mesh.vertices)))
    usd_mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    usd_mesh.CreateDoubleSidedAttr(is_two_sided)


def primvar(geometry: Any, name: str, value_type: Any, interpolation: str = "vertex") -> Any:
    return UsdGeom.PrimvarsAPI(geometry).CreatePrimvar(name, value_type, interpolation)


def number_attributes(geometry: Any, names: dict[str, str]) -> dict[str, Any]:
    """Primvars of one number. `names` has the user's spelling of each identifier."""
    attributes = {valid: primvar(geometry, valid, TYPES.FloatArray).GetAttr() for valid in names}
    for valid, attribute in attributes.items():
        _keep_name(attribute, valid, names[valid])
    return attributes


class Animated:
    """Attributes that are set frame by frame. What does not change is stored once.

    The last value is also the default, which a reader without animation shows. Attributes of one name get the same.
    """

    def __init__(self, *attributes: dict[str, Any]) -> None:
        self._attributes = attributes
        self._latest: dict[str, NDArray[Any]] = {}
        self._time = 0.0

    def add(self, time: float, values: dict[str, NDArray[Any]], *, glides: bool) -> None:
        """USD blends arrays of equal length, so unless it `glides`, the values before are held until just now."""
        for name, value in values.items():
            before = self._latest.get(name)
            if before is not None and np.array_equal(before, value):
                continue
            for attribute in self._named(name):
                if before is not None and before.shape == value.shape and value.dtype.kind == "f":
                    attribute.Set(usd_array(before), self._time if glides or time - self._time <= 1 else time - 1)
                attribute.Set(usd_array(value), time)
            self._latest[name] = value
        self._time = time

    def finish(self) -> None:
        for name, value in self._latest.items():
            for attribute in self._named(name):
                if attribute.GetNumTimeSamples() == 1:
                    attribute.Clear()
                attribute.Set(usd_array(value))

    def _named(self, name: str) -> list[Any]:
        return [each[name] for each in self._attributes if name in each]
