# From the paper: the L-system A -> BBB, B -> A, with flocking agents for symbols.
# Nothing aims the branches. Three B start in one place, and only separation parts them.
name: Branching
description: A becomes BBB and B becomes A; separation alone opens the crown.
watch: Three tips start in one place at each fork, and only their wish for room parts them.
try: Set `separation` to 0, and the crown never opens. All the branches rise in one bundle.
seed: 5
steps: 130
look: paper

parameters:
  separation: {default: 0.018, min: 0, max: 0.1, description: More gives a wider crown.}
  levels: {default: 6, min: 1, max: 9, description: How many times A becomes BBB.}

templates:
  A:
    view: {max_distance: 7, min_distance: 7}
    flight:
      preset: coast
      max_velocity: 0.25 + 0.5 * scale
      max_acceleration: 0.12
      separation: separation
      random: 0.03
      direction: 0.035
    rules:
      - produce: {template: limb, scale: 1 - 0.025 * age}
      - when: {age: 9, generation: {max: 2 * levels - 1}}
        produce: {template: B, count: 3, scale: 0.78}
        die: true
      - when: {age: 9}
        become: bud
  B:
    extends: A
    rules:
      - produce: {template: limb, scale: 1 - 0.02 * age}
      - when: {age: 9}
        produce: {template: A, scale: 0.82}
        die: true
  limb:
    shape: cylinder
    pose: joined
    size: [4.2, 4.2, 2]
    color: {ramp: ocean, over: born, to: 18 * levels + 9}
  bud: {shape: sphere, size: 1.1 / scale, color: "#ff7a59"}

start:
  - {template: A, velocity: [0, 0, 0.7]}

camera: {elevation: 10}
