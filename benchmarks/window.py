"""The window, driven off screen at 1280×720."""

import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.drawing import heap
from benchmarks.timing import resident_bytes, row, seconds
from devtools.window_driver import Driver
from sgsandbox.app.model.document import Document
from sgsandbox.app.model.user_data import UserData
from sgsandbox.render.device import offscreen_device

FADING = """
templates:
  trace: {lifespan: 200, size: 1 - age / 200}
  bird: {flight: , rules: [{produce: trace}, {when: {age: 500}, produce: bird, die: true}]}
start: {template: bird, count: 50, spread: 20, position: [0, 0, 30]}
world: {bounds: {min: [-40, -40, 0], max: [40, 40, 60]}}
"""
GROWING = """
templates:
  brick: {color: {ramp: forest, over: height, to: 200}}
  builder: {flight: , rules: {produce: brick}}
start:
  - {template: brick, count: 1e6, box: 200, position: [0, 0, 100]}
  - {template: builder, count: 100, spread: 50, position: [0, 0, 250]}
"""


@contextmanager
def opened(text):
    with tempfile.TemporaryDirectory() as name, offscreen_device((1280, 720)) as device:
        (path := Path(name) / "scene.yaml").write_text(text)
        document = Document.open(path)
        document.session.running = False
        driver = Driver(device, UserData(path.parent / "home"), document, {})
        try:
            yield driver
        finally:
            driver.window.close()


def seconds_outside_drawing(frames=300):
    """CPU time for each frame while the world grows by a step: of the window's thread, and of all threads."""
    with opened(GROWING) as driver:
        driver.run_to(2)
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
        viewport, device, times = driver.app.viewport, driver.device, []
        for _ in range(5 + frames):
            start = time.perf_counter()
            viewport.move_camera(replace(viewport.camera, azimuth=viewport.camera.azimuth + 2))
            driver.frames(1)
            device.output.get_screenshot()  # waits until the frame is really drawn
            times.append(time.perf_counter() - start)
        return device.driver, mean(times[5:])


def picking_time():
    """The slowest of twenty rays into a million cubes that lie in no order."""
    with opened(heap("cube", 1_000_000)) as driver:
        pick = driver.app.viewport.pick
        return max(min(seconds(pick, np.array([x, 350.0])) for _ in range(3)) for x in range(500, 900, 20))


def window():
    own, every = seconds_outside_drawing()
    note = f"{every * 1e3:.1f} ms with the thread that steps the world"
    row("window's CPU outside drawing, 1,000,000 blocks and growing", own * 1e3, "ms", most=4, note=note)
    for shape in ("cube", "sphere"):
        driver, time_taken = orbiting(heap(shape, 100_000))
        row(f"window, camera moving over 100,000 {shape}s", 1 / time_taken, "a second", least=10, note=driver)
    row("picking among 1,000,000 blocks", picking_time() * 1e3, "ms")


def hour():
    """120 steps a second, with the plots open. Only some frames are painted, as that is slow."""
    with opened(FADING) as driver:
        driver.app.panel = "world"
        driver.session.speed, driver.session.running = 120, True
        for minutes in range(5, 61, 5):
            end = time.monotonic() + 300
            while time.monotonic() < end:
                for frame in range(300):
                    driver.paint(frame == 0)
                    driver.frames(1, 0.1)
                    time.sleep(0.1)
            note = f"step {driver.session.step:,}, {sum(driver.session.frame.counts.values()):,} things"
            row(f"the window after {minutes} minutes", resident_bytes() / 1e6, "MB", note=note)
