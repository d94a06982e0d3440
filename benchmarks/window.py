"""The window, driven off screen at 1280×720."""

import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean

from sgsandbox.app.model.document import Document
from sgsandbox.app.model.home import Home
from sgsandbox.render.device import offscreen_device

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from window_driver import Driver

GROWING = """
templates:
  brick: {color: {ramp: forest, over: height, to: 200}}
  builder: {flight: , rules: {produce: brick}}
start:
  - {template: brick, count: 1e6, box: 200, position: [0, 0, 100]}
  - {template: builder, count: 100, spread: 50, position: [0, 0, 250]}
"""


def heap(shape, count):
    return f"""
    templates: {{a: {{shape: {shape}, color: {{ramp: forest, over: height, to: 100}}}}}}
    start: {{template: a, count: {count}, spread: {count ** (1 / 3) * 1.1}, position: [0, 0, {count ** (1 / 3) * 1.1}]}}
    """


@contextmanager
def opened(text):
    with tempfile.TemporaryDirectory() as name, offscreen_device((1280, 720)) as device:
        (path := Path(name) / "scene.yaml").write_text(text)
        document = Document.open(path)
        document.session.running = False
        driver = Driver(device, Home(path.parent / "home"), document, {})
        try:
            yield driver
        finally:
            driver.window.close()


def seconds_outside_drawing(frames=300):
    """CPU time for each frame while the world grows by a step: of the window's thread, and of all threads."""
    with opened(GROWING) as driver:
        driver.point((700, 350))
        driver.session.speed, driver.session.running = 60, True
        driver.frames(10)
        own, every = time.thread_time(), time.process_time()
        for _ in range(frames):
            driver.frames(1, 1 / 60)
            time.sleep(1 / 60)
        assert driver.session.frame.step > 0.9 * frames
        return (time.thread_time() - own) / frames, (time.process_time() - every) / frames


def orbiting(text, frames=40):
    """The driver's name, and the mean seconds for a frame while the camera moves."""
    with opened(text) as driver:
        driver.paint(True)
        viewport, device, times = driver.studio.viewport, driver.device, []
        for _ in range(5 + frames):
            start = time.perf_counter()
            viewport.steer(replace(viewport.camera, azimuth=viewport.camera.azimuth + 2))
            driver.frames(1)
            device.output.get_screenshot()  # waits until the frame is really drawn
            times.append(time.perf_counter() - start)
        return device.driver, mean(times[5:])


if __name__ == "__main__":
    print("{}: a million cubes, {:.4f} s a frame".format(*orbiting(heap("cube", 1_000_000), 100)))
    print("{}: a million spheres, {:.4f} s a frame".format(*orbiting(heap("sphere", 1_000_000), 100)))
