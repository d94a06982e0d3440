"""Links and forms."""

import tempfile
from pathlib import Path

import trimesh

from benchmarks.flocks import box, settled_step_time
from benchmarks.timing import row

NODES = 100_000
GROWTH = f"""
links: {{rim: }}
templates:
  node:
    view: {{max_angle: 180}}
    let:
      pull: sum(rim, (distance - 1) * unit(offset))
      push: sum(node, (distance / 3 - 1) * unit(offset), within=3)
    flight: {{velocity: "limit(0.2 * pull + 0.1 * push, 0.3)", plane: xy}}
    rules: {{split: {{link: rim, longer_than: 1.4, with: node}}}}
start: {{template: node, grid: [400, {NODES // 400}, 1], spacing: 1, spread: 0.1, link: rim}}
"""


def links():
    flock, linked = settled_step_time(box(NODES)), settled_step_time(GROWTH)
    note = f"{linked * 1e3:.0f} and {flock * 1e3:.0f} ms"
    row("100,000 nodes that pull, push and split, against the flock", linked / flock, "×", most=4, note=note)
    chained = box(NODES).replace("template: bird,", "template: bird, link: tie,") + "links: {tie: }"
    row("that flock in a chain of links that nothing reads", settled_step_time(chained) / flock, "×", most=1.1)


def _crawling(folder, around):
    path = Path(folder, f"{around}.stl")
    trimesh.creation.torus(40, 15, around, round(around * 0.4)).export(path)
    return f"""
    forms: {{ring: {{mesh: '{path}'}}}}
    world: {{ground: false}}
    templates: {{bird: {{flight: {{keep_on: ring}}}}}}
    start: {{template: bird, count: 10000, cover: ring}}
    """


def forms():
    with tempfile.TemporaryDirectory() as folder:
        coarse, fine = (settled_step_time(_crawling(folder, around), 20, 3) for around in (25, 790))
    note = f"{fine * 1e3:.1f} and {coarse * 1e3:.1f} ms"
    row("10,000 agents flock on 500,000 triangles, against 500", fine / coarse, "×", most=2, note=note)
