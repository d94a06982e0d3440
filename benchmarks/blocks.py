"""What blocks cost."""

import sgsandbox as sg
from benchmarks.flocks import settled_step_time
from benchmarks.timing import apart, resident_bytes, row, seconds


def builders(far_template, far_blocks):
    return f"""
    templates:
      brick:
      stone:
      builder: {{flight: , rules: {{when: {{sees: {{brick: {{max: 20}}}}}}, produce: brick}}}}
    start:
      - {{template: builder, count: 1000, spread: 100, position: [0, 0, 100]}}
      - {{template: {far_template}, count: {far_blocks}, box: 200, position: [5000, 0, 100]}}
    """


def bytes_for_each(template):
    """The process's growth while agents lay a million blocks."""
    text = f"""
    templates:
      brick:
      stone:
      builder:
        flight: {{flocks_with: []}}
        rules: [{{produce: {template}}}, {{when: {{sees: {{brick: 1e5}}}}, die: true}}]
    start: {{template: builder, count: 1000, spread: 100, position: [0, 0, 100]}}
    """
    world = sg.World(sg.loads(text))
    world.step(2)
    before = resident_bytes()
    world.step(1000)
    return [(resident_bytes() - before) / 1e6]


def expiry_time(steps):
    """Of a million blocks that all expire within so many steps: the mean step, and the slowest."""
    world = sg.World(
        sg.loads(f'templates: {{a: {{lifespan: "random(2, {steps})"}}}}\nstart: {{template: a, count: 1e6, box: 200}}')
    )
    world.step()
    times = [seconds(world.step) for _ in range(steps)]
    assert world.count() == 0
    return sum(times) / steps, max(times)


def blocks():
    alone = settled_step_time(builders("stone", 0), 50)
    for template, kind in (("stone", "unsensed"), ("brick", "sensed")):
        beside = settled_step_time(builders(template, 1_000_000), 50)
        note = f"{alone * 1e3:.2f} ms with none"
        row(f"1,000 builders beside 1,000,000 {kind} blocks", beside / alone, "×", most=1.3, note=note)
        row(f"memory for each {kind} block", *apart("blocks", f"bytes_for_each({template!r})"), "bytes", most=100)
    for steps in (100, 1000, 10_000):
        mean, slowest = expiry_time(steps)
        note = f"{mean * 1e3:.2f} ms a step, at worst {slowest * 1e3:.0f}"
        row(f"1,000,000 blocks expire in {steps:,} steps, for each", mean * steps * 1e3, "ns", note=note)
