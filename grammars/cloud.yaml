# From the paper: a flock that rises, with one rule that makes each agent trace a cluster of spheres.
name: Cloud
description: Agents flock upward, and each traces a cluster of spheres.
watch: The flock rises tightly at first, and spreads as its agents want more room.
try: Set `billow` to 0, and the cloud stays a narrow plume.
seed: 2
steps: 110
look: noon

parameters:
  agents: {default: 60, min: 1, max: 300, description: The size of the flock.}
  billow: {default: 0.5, min: 0, max: 2, description: How hard the flock spreads as it ages.}

templates:
  riser:
    lifespan: random(85, 105)
    view: {max_distance: 14, min_distance: 1.5 + billow * (age / 20) ^ 2}
    flight:
      max_velocity: 0.6
      max_acceleration: 0.1
      separation: 0.02
      alignment: 0.1
      cohesion: 0.004
      random: 0.08
      direction: 0.07 - 0.0008 * age
      urges: [{noise: 12, weight: 0.02}]
    rules:
      - when: {every: 2}
        produce:
          template: puff
          count: 3
          spread: 0.8 + age / 40
          scale: random(0.4, 1) * (0.8 + (age / 55) ^ 2)
  puff:
    shape: sphere
    size: 1.6
    color: {ramp: ["#3b3a8c", "#9b4a9e", "#f0707a", "#ffb36b", "#fff1d0"], over: parent_age, from: 10, to: 100}

start:
  - {template: riser, count: agents, ring: 4, velocity: [0, 0, 0.4]}

camera: {elevation: 8}
