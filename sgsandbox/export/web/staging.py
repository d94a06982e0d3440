"""What the viewer needs besides the things: their shapes and materials, the look, the shaders and the camera."""

from typing import Any

import numpy as np

from sgsandbox.export.growth.recording import GrowthRecording
from sgsandbox.export.image.scene_setup import SceneSetup, extremes_of, has_ground
from sgsandbox.export.web.packing import Described, Packer
from sgsandbox.export.web.shaders import TABLE_WIDTH, shader_sources
from sgsandbox.geometry.meshes import Mesh, unit_mesh
from sgsandbox.geometry.solids import Solids, joined
from sgsandbox.grammar.schema.film_time import END
from sgsandbox.render.batches import material_texel
from sgsandbox.render.camera import Camera, bounds
from sgsandbox.render.looks import Look
from sgsandbox.render.shapes import breadth_of

_ASPECTS = (4, 2.5, 2, 16 / 9, 3 / 2, 4 / 3, 1, 3 / 4, 0.6, 0.5, 0.3)


def _mesh(packer: Packer, mesh: Mesh) -> Described:
    return {
        "vertices": packer.columns(mesh.vertices, 2.0**-16),
        "normals": packer.columns(mesh.normals, 2.0**-10),
        "triangles": packer.column(mesh.triangles),
    }


def _shape(packer: Packer, name: str, own: Mesh | None) -> Described:
    """A sphere is traced inside a cube."""
    drawn = "cube" if name == "sphere" else name
    meshes = {"fine": own} if own else {"fine": unit_mesh(drawn), "coarse": unit_mesh(drawn, coarse=True)}
    described = {key: _mesh(packer, mesh) for key, mesh in meshes.items()}
    return described | {"breadth": breadth_of(own or unit_mesh(name)), "isTwoSided": own is not None}


def _framing(setup: SceneSetup, solids: Solids, aspect: float, *, is_given: bool) -> list[float]:
    """The target and the distance. One that was set by hand backs off on an upright screen, to keep the sides in."""
    wanted, camera = setup.grammar.camera.at(END), setup.camera
    free = camera if is_given else camera.framing(solids, aspect)
    distance = camera.distance / min(aspect, 1) if is_given or wanted.distance else free.distance
    return [*(camera if wanted.target else free).target, distance]


def _views(setup: SceneSetup, extents: dict[int, Solids], *, is_given: bool) -> list[Described]:
    """At each step there is room for all that is yet to come, so the view closes in on that of a picture."""
    views: list[Described] = []
    solids = setup.framed
    for step in sorted(extents, reverse=True):
        if views:
            solids = joined([extremes_of(solids), extents[step]])
        low, high = bounds(solids) if len(solids.shape) else np.array([[-1.0] * 3, [1.0] * 3])
        sphere = [*((low + high) / 2).tolist(), max(float(np.linalg.norm(high - low)) * 0.51, 1e-3)]
        framings = [_framing(setup, solids, aspect, is_given=is_given) for aspect in _ASPECTS]
        views.insert(0, {"step": step, "sphere": sphere, "framings": framings})
    return views


def _look(setup: SceneSetup) -> Described:
    grammar, look = setup.grammar, Look(setup.grammar.look)
    uniforms = look.uniforms(transparent=False)
    angles = look.light_angles(0.0, grammar.camera.light_azimuth)
    return {
        "uniforms": {name: np.asarray(value, float).ravel("F").tolist() for name, value in uniforms.items()},
        "lights": [[*each, light.fixed_to == "camera"] for each, light in zip(angles, look.lights, strict=True)],
        "isFlat": look.is_flat,
        "hasGround": has_ground(grammar),
        "hasBackground": bool(look.background),
    }


def _camera(camera: Camera) -> dict[str, Any]:
    return {name: getattr(camera, name) for name in ("azimuth", "elevation", "orthographic", "slope")}


def packed_staging(setup: SceneSetup, recording: GrowthRecording, seconds: float, *, is_view_given: bool) -> bytes:
    packer, world = Packer(), setup.grammar.world
    shapes = dict.fromkeys(group.shape for group in recording.groups)
    return packer.packed(
        {
            "shapes": {name: _shape(packer, name, recording.meshes.get(name)) for name in shapes},
            "groups": [{"shape": each.shape, "material": material_texel(each.material)} for each in recording.groups],
            "strandMaterials": [material_texel(each.material) for each in recording.strands.values()],
            "period": np.subtract(world.bounds.max, world.bounds.min).tolist()
            if world.wraps and world.bounds
            else None,
            "look": _look(setup),
            "camera": _camera(setup.camera),
            "narrownesses": [1 / aspect for aspect in _ASPECTS],
            "views": _views(setup, recording.extents, is_given=is_view_given),
            "seconds": seconds,
            "shaders": shader_sources(),
            "tableWidth": TABLE_WIDTH,
        }
    )
