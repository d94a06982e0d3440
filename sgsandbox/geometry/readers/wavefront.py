"""The surface in an OBJ file. trimesh fills in concave faces, and misreads indices that count back from a face."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.geometry.solids import Floats, Integers
from sgsandbox.geometry.topology import area_vectors
from sgsandbox.interrupts import Uninterrupted

_WITHOUT_FACES = {"p": "points", "l": "lines", "f": "lines", "curv": "free-form curves", "surf": "free-form surfaces"}


class Polygons(NamedTuple):
    vertices: Floats  # (v, 3)
    faces: list[list[int]]  # the rows of each face's corners
    left_out: tuple[str, ...] = ()  # the kinds of thing in the file that are no faces


def vertex_of(words: Sequence[str]) -> tuple[float, float, float]:
    """Programs that follow the computer's language write decimal commas."""
    try:
        x, y, z = (float(word.replace(",", ".")) for word in words[:3])
    except ValueError as error:
        raise InputError(
            f"The mesh has the vertex {' '.join(words)[:80]!r}, which is not three numbers with spaces between them. "
            "Export it again."
        ) from error
    return x, y, z


def read_obj(text: str) -> Polygons:
    """Damage raises a ValueError."""
    vertices, faces, left_out = list[tuple[float, float, float]](), [], dict[str, None]()
    for line in re.sub(r"#[^\r\n]*|\\\r?\n", " ", text).splitlines():
        match line.split():
            case ["v", *numbers]:
                vertices.append(vertex_of(numbers))
            case ["f", *corners] if len(corners) >= 3:
                counted = (int(corner.partition("/")[0]) for corner in corners)
                faces.append([number - 1 if number >= 0 else len(vertices) + number for number in counted])
            case [keyword, _, *_] if keyword in _WITHOUT_FACES:
                left_out[_WITHOUT_FACES[keyword]] = None
    if not all(0 <= row < len(vertices) for face in faces for row in face):
        raise ValueError("a face has a corner that is not there")
    if vertices and not faces and not left_out:
        left_out["points"] = None
    return Polygons(np.reshape(vertices, (-1, 3)), faces, tuple(left_out))


def triangulated(vertices: Floats, faces: list[list[int]]) -> Integers:
    """The order is part of what grows, since scattering follows it."""
    fans = np.array([triangle for face in faces for triangle in _fan(face)], np.int64).reshape(-1, 3)
    owners = np.repeat(np.arange(len(faces)), [len(face) - 2 for face in faces])
    areas, normals = area_vectors(vertices[fans]), np.zeros((len(faces), 3))
    np.add.at(normals, owners, areas)
    folded = np.unique(owners[(areas * normals[owners]).sum(axis=1) < 0])
    concave = [_clipped(vertices, np.array(faces[row]), normals[row]) for row in folded]
    return np.concatenate([fans[~np.isin(owners, folded)], *concave])


def _fan(face: list[int]) -> list[list[int]]:
    if len(face) == 4:
        return [face[:3], [*face[2:], face[0]]]
    return [[face[0], *face[corner : corner + 2]] for corner in range(1, len(face) - 1)]


def _clipped(vertices: Floats, face: Integers, normal: Floats) -> Integers:
    with Uninterrupted():
        from manifold3d import triangulate  # few files need it, and it is slow to import

    axis = np.abs(normal).argmax()
    outline = vertices[face][:, [(axis + 1) % 3, (axis + 2) % 3]] * (np.sign(normal[axis]), 1)
    triangles: Integers = face[triangulate([np.ascontiguousarray(outline)])]
    return triangles
