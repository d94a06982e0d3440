"""What a desert ant sees: a bar for each ray, from left to right, and the objects that runs of one colour make."""

import math

from sgsandbox.arithmetic import sine_and_cosine
from sgsandbox.kernels.jit import Record, Table, helper

OBJECTS = 40  # in a view
COLOR, HEIGHT, FIRST_BAR, LAST_BAR = range(4)  # of an object


@helper
def bearing(mind: Record, bar: float) -> float:
    """Degrees to the left of its heading."""
    return float(mind.field * (0.5 - (bar + 0.5) / mind.rays))


@helper
def cast(mind: Record, landmarks: Table, x: float, y: float, heading: float, bars: Table) -> None:
    """A bar's height is the landmark's over its distance; 0 where the ray hits nothing."""
    for ray in range(mind.rays):
        north, east = sine_and_cosine(heading + bearing(mind, ray * 1.0))
        nearest, bars[ray, COLOR], bars[ray, HEIGHT] = math.inf, 0.0, 0.0
        for landmark in landmarks:
            along = (landmark.x - x) * east + (landmark.y - y) * north
            aside = (landmark.y - y) * east - (landmark.x - x) * north
            if along > 0.0 and abs(aside) < landmark.radius:
                distance = along - math.sqrt(landmark.radius * landmark.radius - aside * aside)
                if distance < nearest:
                    nearest = distance
                    bars[ray, COLOR], bars[ray, HEIGHT] = landmark.color, landmark.height / max(distance, 0.1)


@helper
def gather_objects(bars: Table, rays: int, all_round: bool, objects: Table) -> None:
    """All round, an object may straddle the seam; its last bar then counts on past the end."""
    start = 0
    while all_round and start < rays and bars[start, HEIGHT] > 0.0 and bars[start, COLOR] == bars[rays - 1, COLOR]:
        start += 1
    count, first, total = 0, start, 0.0
    for bar in range(start, start + rays):
        color, height = bars[bar % rays, COLOR], bars[bar % rays, HEIGHT]
        following = bars[(bar + 1) % rays]
        total += height
        if bar + 1 == start + rays or following[COLOR] != color or (following[HEIGHT] > 0.0) != (height > 0.0):
            if height > 0.0 and count < OBJECTS:
                found = objects[count]
                found[COLOR], found[HEIGHT], found[FIRST_BAR], found[LAST_BAR] = (
                    color,
                    total / (bar + 1 - first),
                    first,
                    bar,
                )
                count += 1
            first, total = bar + 1, 0.0
    for index in range(count, OBJECTS):
        for part in range(4):
            objects[index, part] = 0.0


@helper
def count_of(objects: Table) -> int:
    count = 0
    while count < len(objects) and objects[count, HEIGHT] > 0.0:
        count += 1
    return count
