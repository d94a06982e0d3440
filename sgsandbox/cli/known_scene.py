"""A scene whose pixels are known, to tell whether a driver draws correctly."""

from sgsandbox.export.image.picture import render_image
from sgsandbox.grammar.loading import loads
from sgsandbox.render.device import Device
from sgsandbox.world import World, logged_of
from sgsandbox.world.export_source import export_source

_SIZE = (240, 180)
_TOLERANCE = 24  # of 255; drivers differ in precision and filtering

_SCENE = """
templates:
  cube: {size: 4, color: red}
  sphere: {shape: sphere, size: 4, color: blue}
  metal: {shape: icosahedron, size: 4, color: gold, material: metal}
  lamp: {shape: sphere, size: 2, color: magenta, material: glowing}
  source: {shape: none, rules: {deposit: {dye: 50}}}
scents: {dye: {min: [-7, -8, 0], max: [-3, -4, 0], cell: 4, color: lime}}
start:
  - {template: cube, position: [-5, 0, 2]}
  - {template: sphere, position: [0, 0, 2]}
  - {template: metal, position: [6, 0, 2]}
  - {template: lamp, position: [5, -6, 1]}
  - {template: source, position: [-5, -6, 0]}
camera: {azimuth: 0, elevation: 40, target: [0, -1, 1], distance: 30}
"""

# Each pixel lies well inside the object that it tests.
_PIXELS = {
    "the cube's top": ((66, 58), "fd3435"),
    "the cube's front": ((66, 88), "f10d0d"),
    "the sphere": ((124, 78), "1c1cf8"),
    "the metal": ((171, 73), "ffdc63"),
    "the lamp": ((180, 128), "ff59fe"),
    "the scent": ((60, 137), "21ee1f"),
    "the shadow": ((149, 84), "8d9299"),
    "the ground": ((120, 150), "dcd7d1"),
}


def check_pixels(device: Device) -> None:
    world = World(loads(_SCENE))
    world.step()
    picture = render_image(device, export_source(logged_of(world)), _SIZE)
    wrong = []
    for name, (pixel, expected) in _PIXELS.items():
        found = picture.crop((*pixel, pixel[0] + 1, pixel[1] + 1)).tobytes()
        if any(
            abs(channel - wanted) > _TOLERANCE for channel, wanted in zip(found, bytes.fromhex(expected), strict=True)
        ):
            wrong.append(f"{name} is #{found.hex()}, not #{expected}")
    if wrong:
        raise device.failure(f"a known scene has wrong colours ({'; '.join(wrong)})", "")
