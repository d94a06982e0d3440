# From the paper: one rule with two products, a golden sphere in place and a green cube at an offset.
name: Trails
description: Rising agents leave golden spheres, and green cubes beside them.
watch: Each agent leaves two traces at once, a golden one where it is and a green one beside it.
try: Set `swirl` to 0, and the wide spiral closes into an upright sheaf.
seed: 1
steps: 100

parameters:
  agents: {default: 14, min: 1, max: 40, description: How many trails there are.}
  swirl: {default: 0.06, min: 0, max: 0.2, description: How strongly they wind round each other.}

templates:
  tracer:
    lifespan: random(78, 92)
    view: {max_distance: 8, min_distance: 4}
    flight:
      max_velocity: 0.9
      separation: 0.03
      alignment: 0.03
      cohesion: 0.002
      random: 0.03
      direction: 0.07 - 0.0009 * age
      urges:
        - {around: z, weight: swirl}
        - {toward: [0, 0, height], weight: 0.13 - 0.0021 * age}
    rules:
      - produce:
          - pearl
          - {template: jade, offset: [1.5, 0, 0]}
  pearl:
    shape: sphere
    size: 2.2 - parent_age / 80
    material: metal
    color: {ramp: ["#e09a2e", "#ffd257"], over: height, to: 50}
  jade:
    size: 0.9 - parent_age / 220
    spin: 9 * parent_age
    color: {ramp: ["#0b5d3b", "#35c27a"], over: height, to: 60}

start:
  - {template: tracer, count: agents, ring: 15}
