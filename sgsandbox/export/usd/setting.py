"""The camera, the lights and the ground."""

import math
from typing import Any

import numpy as np
from pxr import Gf, UsdGeom, UsdLux

from sgsandbox.export.image.scene_setup import SceneSetup, has_ground
from sgsandbox.export.usd.materials import bind, plain_material
from sgsandbox.export.usd.prims import define, fill_mesh
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, to_linear
from sgsandbox.grammar.schema.look import Material
from sgsandbox.render.camera import Camera, axes_toward
from sgsandbox.render.looks import Look

_TENTHS = 0.01  # of a unit in a millimetre: USD measures a camera's lens and frame in those
_FRAME_HEIGHT = 24  # millimetres
_SUN = math.pi / 4  # the intensity at which Blender shows what faces a light in its own colour
_GROUND_REACH = 200  # times the camera's distance
_SQUARE = np.array([[-1.0, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])


def _place(prim: Any, axes: Floats, origin: Floats) -> None:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[3, :3] = axes, origin
    prim.AddTransformOp().Set(Gf.Matrix4d(matrix.tolist()))


def _add_camera(root: Any, camera: Camera, aspect: float) -> None:
    made = define(UsdGeom.Camera, root, "Camera")
    _place(made, camera.axes, camera.eye)
    height = 20 * camera.slope * camera.distance if camera.orthographic else _FRAME_HEIGHT * _TENTHS
    made.CreateProjectionAttr(UsdGeom.Tokens.orthographic if camera.orthographic else UsdGeom.Tokens.perspective)
    made.CreateFocalLengthAttr(camera.lens * _TENTHS)
    made.CreateVerticalApertureAttr(height)
    made.CreateHorizontalApertureAttr(height * aspect)
    made.CreateFocusDistanceAttr(camera.focus or camera.distance)
    made.CreateClippingRangeAttr(Gf.Vec2f(camera.distance / 100, camera.distance * 2 * _GROUND_REACH))


def _shine(light: Any, settings: Any, factor: float) -> None:
    light.CreateColorAttr(Gf.Vec3f(*to_linear(np.array(settings.color)).tolist()))
    light.CreateIntensityAttr(settings.strength * factor)


def add_setting(root: Any, materials: Any, setup: SceneSetup) -> None:
    camera, look = setup.camera, Look(setup.grammar.look)
    _add_camera(root, camera, setup.size[0] / setup.size[1])
    exposure = 2.0**look.settings.exposure
    angles = look.light_angles(camera.azimuth, setup.grammar.camera.light_azimuth)
    for number, (settings, direction) in enumerate(zip(look.lights, angles, strict=True)):
        light, axes = define(UsdLux.DistantLight, root, f"Light_{number}" if number else "Sun"), axes_toward(*direction)
        _place(light, axes, camera.target + axes[2] * camera.distance)
        _shine(light, settings, _SUN * exposure)
        light.CreateAngleAttr(settings.softness)
        light.CreateNormalizeAttr(True)
    _shine(define(UsdLux.DomeLight, root, "Sky"), look.settings.sky, exposure)
    if has_ground(setup.grammar) and camera.eye[2] > 0:
        corners = _SQUARE * _GROUND_REACH * camera.distance + (*camera.target[:2], 0)
        ground, square = define(UsdGeom.Mesh, root, "Ground"), np.array([[0, 1, 2], [0, 2, 3]])
        fill_mesh(ground, Mesh(corners, np.tile([0.0, 0, 1], (4, 1)), square), is_two_sided=False)
        color = np.asarray(look.uniforms(transparent=False)["ground"])
        bind(ground, plain_material(materials, "Ground", Material(roughness=0.05 if look.mirrors else 1.0), color))
