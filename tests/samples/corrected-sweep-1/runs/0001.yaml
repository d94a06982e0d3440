# Meets every correction of engine 2. What release 1 grew from it is stored beside it, so it must never be edited.
seed: 5
steps: 24
parameters: {engine: 0.3}  # hides the key of that name in a path
templates:
  limb: {shape: cylinder, pose: joined, size: 0.3}
  hold: {size: 0.2}
  tip:
    view: {max_angle: 180}
    flight: {alignment: engine, random: 0, max_acceleration: 1, urges: [{toward: hold, arrive: 3}]}
    rules:
      - turn: {yaw: 20}
      - when: {every: 9}
        produce: [limb, {template: tip, jitter: 120}]
start:
  - {template: hold, position: [1, 1, 4], surface: {file: nested.glb, size: 6, spacing: 1}}
  - {template: tip, count: 6, position: [4, 4, 4], spread: 3, launch: 1, jitter: 180}
world: {bounds: {min: [0, 0, 0], max: [7, 7, 7], edge: wrap}}
