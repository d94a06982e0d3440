"""A small world with all that can happen in a growth: things move, appear and expire, and a strand lengthens."""

GARDEN = """\
name: Garden
steps: 12
links:
  stalk: {radius: 0.4, color: "#00c000"}
templates:
  tip:
    shape: sphere
    size: 2
    color: "#0000ff"
    counters: {fuel: 20}
    flight: {preset: coast, max_velocity: 1}
    rules: [{produce: {template: knot, link: {kind: stalk, from: previous}}, set: {fuel: fuel - 1}}]
  knot: {shape: none}
  stone: {size: [2, 3, 4], color: "#ff0000", counters: {fuel: 7}}
  ice: {size: 3, color: "#ff00ff", lifespan: 6}
  mason: {shape: none, rules: [{when: {age: 8}, produce: brick}]}
  brick: {shape: cone, size: 3, color: "#ffff00"}
start:
  - {template: tip, position: [0, 0, 1], velocity: [0, 0, 1]}
  - {template: stone, position: [-5, 0, 2]}
  - {template: ice, position: [4, 0, 5]}
  - {template: mason, position: [5, 0, 1.5]}
camera: {azimuth: 20, elevation: 15}
"""
