# A trace rule lays the wood, and a periodic rule forks the shoot to two sides.
name: Tree
description: A shoot leaves wood behind it and forks, again and again, into an autumn crown.
watch: Every shoot forks in two after 14 steps. No shoot knows the shape of the crown.
try: Raise `angle` to 70, and the tree becomes a round bush that hangs to the ground.
seed: 3
steps: 160

parameters:
  forks: {default: 10, min: 1, max: 13, description: How many times a shoot forks.}
  angle: {default: 30, min: 5, max: 70, description: How far a fork turns aside.}
  taper: {default: 0.73, min: 0.5, max: 0.9, description: How much thinner each fork is.}

templates:
  shoot:
    size: 2
    color: gold
    lifespan: 14
    view: {max_distance: 3, min_distance: 3}
    flight:
      preset: coast
      max_velocity: 0.18 + 0.95 * scale
      separation: 0.012
      random: 0.12 * sqrt(scale)
      direction: 0.009
      urges: [{pace: 1, weight: 0.1}]
    rules:
      - produce: {template: wood, scale: taper ^ (age / 14)}
      - when: {every: 14, generation: {max: forks - 1}}
        produce: {template: shoot, count: 2, fan: angle, turn: {roll: 85}, jitter: 12, scale: taper}
      - when: {generation: {min: forks - 1}, chance: 0.45}
        produce: {template: leaf, spread: 0.9 / scale, jitter: 180, scale: 1 / scale}
  wood:
    shape: cylinder
    pose: joined
    size: [4.4 + 1.3 * exp(-height / 5), 4.4 + 1.3 * exp(-height / 5), 1.5]
    color: {ramp: ["#5a3a2a", "#6e452c", "#9a5f2e"], over: generation, from: 1, to: forks}
  leaf:
    shape: octahedron
    pose: aligned
    size: [0.9, 0.25, 1.5]
    color: {ramp: ["#a81f1f", "#e2551a", "#f59b1c", "#f9d23e"], over: height + 16 * random(), from: 32, to: 70}

start:
  - {template: shoot, velocity: [0, 0, 1]}

camera: {elevation: 9}
