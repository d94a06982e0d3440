# A crane rolls a little in each step and its products inherit the turn, so the floors twist.
name: Tower
description: Cranes rise and turn, raising columns and laying a floor every few steps.
watch: One crane builds each tower. It turns a little in each step, and so do the floors that it lays.
try: Raise `twist` to 4, and the towers wind up like screws.
steps: 190
look: noon
parameters:
  floors: {default: 36, min: 2, max: 45, description: How many floors it lays.}
  twist: {default: 0.9, min: 0, max: 4, description: Degrees of turn in each step.}
  waist: {default: 0.25, min: 0, max: 0.6, description: How much the tower narrows and swells.}
templates:
  crane:
    counters: {floor: 0, width: 1}
    flight: {preset: coast}
    rules:
      - turn: {roll: twist}
        set: {width: 1 - waist * sin(7 * height / 2) - height / 260}
        produce: {template: column, count: 4, turn: {roll: 45 + 90 * index}, move: [0, 14 * width, 0]}
      - when: {every: 4}
        produce:
          - {template: slab, scale: width}
          - {template: glass, offset: [0, 0, -1], scale: width}
        add: {floor: 1}
      - when: {test: floor >= floors}
        produce: {template: spire, offset: [0, 0, 6]}
        die: true
  column: {shape: cylinder, pose: joined, size: 0.9, color: "#d9662b"}
  slab: {pose: aligned, size: [20, 20, 0.45 / scale], color: "#f4efe6"}
  glass:
    pose: aligned
    size: [17, 17, 2 / scale]
    color: {ramp: ocean, over: floor, from: -4, to: floors + 6}
  spire: {shape: cone, size: [2.2, 2.2, 14], color: "#d9662b"}
start:
  - {template: crane, velocity: [0, 0, 0.5]}
  - {template: crane, velocity: [0, 0, 0.5], position: [-30, -6, 0], set: {floor: 12}}
  - {template: crane, velocity: [0, 0, 0.5], position: [27, 6, 0], set: {floor: 19}}
camera: {elevation: 16}
