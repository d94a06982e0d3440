# No termite knows of a pile. Each takes chips that lie alone, and drops its own where it bumps into others.
name: Termites
description: A short script gathers scattered wood chips into piles.
seed: 1
steps: 6000

parameters:
  choosiness: {default: 3, min: 0, max: 6, description: How strongly a chip's neighbours keep it from being taken.}

templates:
  chip:
    role: movable
    shape: dodecahedron
    size: [1.2, 1.2, 0.9]
    spin: random(0, 360)
    color: {ramp: ["#c9812f", "#efc06a"]}
  termite:
    size: 1.8
    color: "#7a2418"
    view: {min_distance: 2.3}
    mind:
      script:
        movable:
          - {when: {carrying: chip, near: {chip: 2}}, do: drop}
          - {when: {carrying: [], chance: (2 / (1 + near(chip))) ^ choosiness}, do: take}
          - turn aside
        agent: turn aside
        fixed: turn aside
        nothing: {when: {chance: 0.15}, do: turn aside}
        routines:
          turn aside: [{when: {chance: 0.5}, do: left}, right]

terrain:
  size: [60, 60]
  shapes:
    - {template: chip, scatter: 500}
    - {template: termite, scatter: 60}

camera: {azimuth: 0, elevation: 52}
