"""The triangles that a viewer shows of a glTF 2.0 file while no animation plays.

Their order is part of what grows, since scattering follows it.
"""

import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.geometry.readers import affine
from sgsandbox.geometry.readers.gltf import GltfObject, binary_chunk, split, version_refusal
from sgsandbox.geometry.readers.gltf_accessors import Accessors, item, refuse_compression, rows_of, whole
from sgsandbox.geometry.solids import Floats, Integers

CheckCount = Callable[[int], None]  # raises if so many triangles are too many

MOST_NODES = 500_000
MOST_WORK = 50_000_000  # corners, each counted again for every morph target and joint that moves it
_LEAST_WORK = 500  # what a primitive costs, however small it is
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_WITHOUT_AREA = {0: "points", 1: "lines", 2: "a line loop", 3: "a line strip"}
_INSTANCING, _VISIBILITY = "EXT_mesh_gpu_instancing", "KHR_node_visibility"
_UNDERSTOOD = (_INSTANCING, _VISIBILITY, "KHR_mesh_quantization")
# Extensions are named after their maker and then their subject. These subjects leave the shape at rest as it is.
_NOT_OF_SHAPE = re.compile(
    r"[A-Z0-9]+_(?!.*displacement)"
    r"(materials?|textures?|images?|lights?|packing|techniques|animation|audio|xmp|node_(select|hover)ability)(_.*)?"
)
_INFLUENCES = ("JOINTS", "WEIGHTS")
_PARTS = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}


class _MeshPose(NamedTuple):
    """Nodes that agree in these differ only by their transforms."""

    mesh: int
    weights: tuple[float, ...] | None  # of morph targets; None leaves them to the mesh
    skin: int | None


def read_gltf(content: bytes, check_count: CheckCount) -> Floats:
    """(t, 3, 3) in the file's own axes. Damage raises a ValueError."""
    try:
        document, chunks = split(content)
        _check_features(document)
        return _GltfScene(document, Accessors(document, binary_chunk(chunks))).corners(check_count)
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError("the JSON does not follow the schema") from error


def _check_features(document: GltfObject) -> None:
    version, least = str(document["asset"]["version"]), str(document["asset"].get("minVersion", "2.0"))
    if version.partition(".")[0] != "2":
        raise version_refusal(version)
    if least != "2.0":
        raise version_refusal(least)
    required = document.get("extensionsRequired", [])
    refuse_compression(required)
    for name in required:
        if name not in _UNDERSTOOD and not _NOT_OF_SHAPE.fullmatch(name[:100]):
            raise InputError(f"The mesh needs the extension {name[:100]!r}, which is not read. Export it without that.")
    if not document.get("scenes"):
        raise InputError("The mesh has no scene, so a viewer shows nothing of it. Export it again with a scene.")


def _extension(owner: GltfObject, name: str) -> GltfObject:
    found: GltfObject = owner.get("extensions", {}).get(name, {})
    return found


def _instance_attributes(node: GltfObject) -> GltfObject:
    attributes: GltfObject = _extension(node, _INSTANCING).get("attributes", {})
    return attributes


def _world_transforms(nodes: list[GltfObject]) -> Floats:
    parents = np.full(len(nodes), -1)
    for row, node in enumerate(nodes):
        for child in map(whole, node.get("children", ())):
            if parents[child] >= 0:
                raise ValueError("a node has two parents")
            parents[child] = row
    parts = (
        np.array([node.get(key, usual) for node in nodes], float).reshape(len(nodes), len(usual))
        for key, usual in _PARTS.items()
    )
    local, rows = affine.from_parts(*parts), [row for row, node in enumerate(nodes) if "matrix" in node]
    local[rows] = affine.from_columns(np.array([nodes[row]["matrix"] for row in rows], float).reshape(len(rows), 16))
    return affine.from_roots(local, parents)


class _GltfScene:
    def __init__(self, document: GltfObject, accessors: Accessors) -> None:
        self._document, self._accessors = document, accessors
        self._nodes: list[GltfObject] = document.get("nodes", [])
        if len(self._nodes) > MOST_NODES:
            raise InputError(f"The mesh has over {MOST_NODES:,} nodes. Join its objects, and export it again.")
        self._world = _world_transforms(self._nodes)
        self._skins: dict[int, Floats] = {}
        self._work = 0

    def corners(self, check_count: CheckCount) -> Floats:
        groups: dict[_MeshPose, list[int]] = {}
        for row in self._shown_nodes():
            if "mesh" in (node := self._nodes[row]):
                weights = tuple(map(float, node["weights"])) if "weights" in node else None
                skin = whole(node["skin"]) if "skin" in node else None
                groups.setdefault(_MeshPose(whole(node["mesh"]), weights, skin), []).append(row)
        primitives = {mesh: self._primitives(mesh) for mesh in dict.fromkeys(pose.mesh for pose in groups)}
        sizes = {mesh: sum(map(self._triangle_count, each)) for mesh, each in primitives.items()}
        check_count(sum(sizes[pose.mesh] * sum(map(self._copies, rows)) for pose, rows in groups.items()))

        placed = [np.zeros((0, 3, 3))]
        for pose, rows in groups.items():
            if primitives[pose.mesh]:
                shape = np.concatenate([self._posed(primitive, pose) for primitive in primitives[pose.mesh]])
                transforms = np.concatenate([self._placements(row) for row in rows])
                copies = affine.applied(transforms[:, None, None], shape)
                mirrored = affine.is_mirroring(transforms)
                copies[mirrored] = copies[mirrored, :, ::-1]
                placed.append(copies.reshape(-1, 3, 3))
        return np.concatenate(placed)

    def _shown_nodes(self) -> Iterator[int]:
        scene = item(self._document, "scenes", self._document.get("scene", 0))
        waiting, seen = list(scene.get("nodes", []))[::-1], set[int]()
        while waiting:
            row = whole(waiting.pop())
            if row not in seen and _extension(self._nodes[row], _VISIBILITY).get("visible", True):
                seen.add(row)
                waiting += self._nodes[row].get("children", [])[::-1]
                yield row

    def _primitives(self, mesh: int) -> list[GltfObject]:
        """Those that have triangles. A viewer skips one without positions."""
        shown = [each for each in self._document["meshes"][mesh]["primitives"] if "POSITION" in each["attributes"]]
        for primitive in shown:
            if kind := _WITHOUT_AREA.get(primitive.get("mode", _TRIANGLES)):
                raise InputError(
                    f"The mesh has {kind}, and a shape is made only of triangles. "
                    "Export it again without loose points and lines, or give them a thickness."
                )
            needed = primitive["attributes"]["POSITION"], self._list_of_corners(primitive)
            if not all(map(self._accessors.is_stored, needed)):
                refuse_compression(primitive.get("extensions", ()))
        return [primitive for primitive in shown if self._triangle_count(primitive)]

    def _list_of_corners(self, primitive: GltfObject) -> int:
        """The accessor that has an element for each corner that is drawn."""
        return whole(primitive.get("indices", primitive["attributes"]["POSITION"]))

    def _triangle_count(self, primitive: GltfObject) -> int:
        corners = self._accessors.count(self._list_of_corners(primitive))
        by_mode = {_TRIANGLES: corners // 3, _STRIP: corners - 2, _FAN: corners - 2}
        return max(by_mode[primitive.get("mode", _TRIANGLES)], 0)

    def _triangles(self, primitive: GltfObject) -> Integers:
        """(t, 3) rows of its vertices."""
        steps, mode = np.arange(self._triangle_count(primitive)), primitive.get("mode", _TRIANGLES)
        if mode == _STRIP:
            rows = np.stack([steps, steps + 1 + steps % 2, steps + 2 - steps % 2], axis=1)
        elif mode == _FAN:
            rows = np.stack([steps + 1, steps + 2, np.zeros_like(steps)], axis=1)
        else:
            rows = 3 * steps[:, None] + np.arange(3)
        return (
            rows_of(self._accessors.read(primitive["indices"], "SCALAR")[rows, 0]) if "indices" in primitive else rows
        )

    def _copies(self, row: int) -> int:
        attributes = _instance_attributes(self._nodes[row])
        if attributes and "skin" in self._nodes[row]:
            raise InputError(f"The mesh has instances ({_INSTANCING}) with a skin. Export it without one of the two.")
        (copies,) = set(map(self._accessors.count, attributes.values())) or {1}
        if copies == 0:
            raise ValueError("an accessor is empty")
        return copies

    def _placements(self, row: int) -> Floats:
        """(copies, 3, 4). A skin's joints put it in its place, and the transform of its own node does not count."""
        if "skin" in self._nodes[row]:
            return affine.IDENTITY[None]
        if not (attributes := _instance_attributes(self._nodes[row])):
            return self._world[row : row + 1]
        parts = (
            self._accessors.read(attributes[key.upper()], f"VEC{len(usual)}")
            if key.upper() in attributes
            else np.tile(usual, (self._copies(row), 1))
            for key, usual in _PARTS.items()
        )
        return affine.composed(self._world[row], affine.from_parts(*parts))

    def _posed(self, primitive: GltfObject, pose: _MeshPose) -> Floats:
        """(t, 3, 3), morphed and then skinned."""
        attributes, read = primitive["attributes"], self._accessors.read
        weights = self._document["meshes"][pose.mesh].get("weights", ()) if pose.weights is None else pose.weights
        morphs = [
            (float(weight), target["POSITION"])
            for weight, target in zip(weights, primitive.get("targets", ()), strict=False)
            if weight and "POSITION" in target
        ]
        joint_sets = 0 if pose.skin is None else next(each for each in count() if f"JOINTS_{each}" not in attributes)
        self._work += max(3 * self._triangle_count(primitive), _LEAST_WORK) * (1 + len(morphs) + 4 * joint_sets)
        if self._work > MOST_WORK:
            raise InputError("The mesh has too many primitives, morph targets or joints. Join and apply them first.")
        triangles = self._triangles(primitive)
        corners = read(attributes["POSITION"], "VEC3")[triangles]
        for weight, offsets in morphs:
            corners += weight * read(offsets, "VEC3")[triangles]
        if pose.skin is None or joint_sets == 0:
            return corners
        return self._skinned(corners, triangles, attributes, self._joints(pose.skin), joint_sets)

    def _joints(self, index: int) -> Floats:
        """(joints, 3, 4): from where the skin was bound to where each joint is now."""
        if index not in self._skins:
            skin = self._document["skins"][index]
            joints = self._world[list(map(whole, skin["joints"]))]
            if "inverseBindMatrices" in skin:
                matrices = self._accessors.read(skin["inverseBindMatrices"], "MAT4")[np.arange(len(joints))]
                joints = affine.composed(joints, affine.from_columns(matrices))
            self._skins[index] = joints
        return self._skins[index]

    def _skinned(
        self, corners: Floats, triangles: Integers, attributes: GltfObject, joints: Floats, sets: int
    ) -> Floats:
        blends, totals = np.zeros((*triangles.shape, 3, 4)), np.zeros((*triangles.shape, 1, 1))
        for number in range(sets):
            rows, weights = (self._accessors.read(attributes[f"{key}_{number}"], "VEC4") for key in _INFLUENCES)
            for column in range(4):
                weight = weights[triangles, column]
                blends += weight[..., None, None] * joints[rows_of(rows[triangles, column] * (weight != 0))]
                totals += weight[..., None, None]
        # Rounded weights do not quite add up to 1, and a vertex without any stays where it was bound.
        blends = np.where(totals != 0, blends / totals, affine.IDENTITY)
        moved, mirrored = affine.applied(blends, corners), affine.is_mirroring(blends[:, 0])
        moved[mirrored] = moved[mirrored, ::-1]
        return moved
