"""The parts of a GLB that are copies of one shape, as EXT_mesh_gpu_instancing has them.

Only some readers tint an instance, so there is a node and a material for each colour.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sgsandbox.export.image.quantizing import reduced
from sgsandbox.export.mesh.births import codes_and_births
from sgsandbox.export.mesh.gltf_terms import FLOAT, INDEX_BUFFER, UNSIGNED_INT, VERTEX_BUFFER, GltfEntry, material_json
from sgsandbox.export.mesh.model import Y_UP, Part
from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import to_linear

EXTENSION = "EXT_mesh_gpu_instancing"
MOST_COLORS = 128  # of one template
_TYPES = {(): "SCALAR", (3,): "VEC3", (4,): "VEC4"}
# Times a quaternion, it turns that by a quarter about x, which takes z to y.
_TURN_TO_Y_UP = np.array([[1, 0, 0, -1], [0, 1, 1, 0], [0, -1, 1, 0], [1, 0, 0, 1]]) * 0.5**0.5
_FLATTEST = 1e-6  # of a solid's length: readers divide its normals by its scale


def byte_count(part: Part) -> int:
    assert part.copies
    mesh, solids = part.copies
    return 24 * len(mesh.vertices) + 12 * len(mesh.triangles) + 4 * (7 * len(solids.shape) + solids.color.size)


class InstancedPart:
    def __init__(self, part: Part) -> None:
        assert part.copies
        self._part, (mesh, solids) = part, part.copies
        codes, births = codes_and_births(solids.color)
        self._palette, entries = reduced(codes, MOST_COLORS)
        order = np.argsort(entries, kind="stable")
        self._counts = np.bincount(entries).tolist()
        self._shape = {"POSITION": mesh.vertices.astype("<f4"), "NORMAL": unit_vectors(mesh.normals).astype("<f4")}
        self._indices = mesh.triangles.astype("<u4").ravel()
        columns = {
            "TRANSLATION": solids.center @ Y_UP.T,
            "ROTATION": unit_vectors(solids.orientation @ _TURN_TO_Y_UP.T),
            "SCALE": np.maximum(solids.size, _FLATTEST * solids.size.max(axis=1, keepdims=True)),
        } | ({} if births is None else {"_BIRTH_STEP": births})
        self._instances = {name: column[order].astype("<f4") for name, column in columns.items()}

    @property
    def arrays(self) -> list[NDArray[Any]]:
        """In the order in which `add_to` asks for their views."""
        return [*self._shape.values(), self._indices, *self._instances.values()]

    def add_to(self, document: GltfEntry, add_view: Callable[..., int]) -> None:
        def add(key: str, entry: GltfEntry) -> int:
            document[key].append(entry)
            return len(document[key]) - 1

        def accessor(view: int, array: NDArray[Any], first: int, count: int, **more: Any) -> int:
            kind = {
                "componentType": FLOAT if array.dtype.kind == "f" else UNSIGNED_INT,
                "type": _TYPES[array.shape[1:]],
            }
            place = {"bufferView": view, "byteOffset": first * array[0].nbytes, "count": count}
            return add("accessors", place | kind | more)

        part, shape = self._part, {}
        for name, array in self._shape.items():
            ends = {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
            shape[name] = accessor(add_view(array.nbytes, target=VERTEX_BUFFER), array, 0, len(array), **ends)
        indices = accessor(add_view(self._indices.nbytes, target=INDEX_BUFFER), self._indices, 0, len(self._indices))
        views = {name: add_view(array.nbytes) for name, array in self._instances.items()}
        children, first = [], 0
        for color, count in zip(self._palette, self._counts, strict=True):
            name = f"{part.name} #{bytes(color).hex()}"
            material = add("materials", material_json(name, part, to_linear(color / 255).round(5).tolist()))
            primitive = {"attributes": shape, "indices": indices, "material": material}
            attributes = {key: accessor(views[key], array, first, count) for key, array in self._instances.items()}
            node = {"name": name, "mesh": add("meshes", {"name": name, "primitives": [primitive]})}
            children.append(add("nodes", node | {"extensions": {EXTENSION: {"attributes": attributes}}}))
            first += count
        document["scenes"][0]["nodes"].append(add("nodes", {"name": part.name, "children": children}))
        document["extensionsUsed"] = document["extensionsRequired"] = [EXTENSION]
