# No termite knows of a pile. Each likes to take a chip that lies among few others, and to drop it among many.
name: Termites
description: A short script gathers scattered wood chips into piles.
watch: Many small heaps form first. The large ones then grow at the cost of the small.
try: Set `choosiness` to 0, and the termites take and drop anywhere. The chips stay in many small heaps.
seed: 1
steps: 4000

parameters:
  choosiness: {default: 3, min: 0, max: 6, description: How much the chips round about matter. At 0 no piles form.}

templates:
  chip:
    role: movable
    shape: dodecahedron
    counters: {crowd: 0}
    size: [1.6, 1.6, 0.8 + (crowd / 27) ^ 3]
    spin: random(0, 360)
    color: {ramp: ["#8a4a22", "#d98a32", "#f7d27a"], over: crowd + 14 * random(), from: 15, to: 60}
    view: {min_distance: 4}
    rules: {when: {every: 100}, set: {crowd: near(chip)}}
  termite:
    size: 2.4
    color: "#5a1a14"
    view: {min_distance: 4}
    mind:
      script:
        movable:
          - {when: {carrying: chip, chance: (near(chip) / 22) ^ choosiness}, do: drop}
          - {ahead: chip, when: {carrying: [], chance: (11 / near(chip)) ^ choosiness}, do: take}
          - turn aside
        agent: turn aside
        fixed: back
        nothing: {when: {chance: 0.15}, do: turn aside}
        routines:
          turn aside: [{when: {chance: 0.5}, do: left}, right]

terrain:
  size: [60, 48]
  shapes:
    - {template: chip, scatter: 500}
    - {template: termite, scatter: 70}

camera: {azimuth: 0, elevation: 44, target: [30, 22, 0], distance: 84}
