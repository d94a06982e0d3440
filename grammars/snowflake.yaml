# Drops wander down one arm. Where one touches ice it freezes, together with its mirror images in all six arms.
# Tips catch the drops before they reach the hollows, so tips grow faster and fork.
name: Snowflake
description: Wandering vapour freezes where it touches ice, and the ice branches into a six-armed flake.
watch: Drops wander down the top arm only. What freezes there is mirrored into all six.
try: Raise `wander` to 2, and the drops stray farther. The thin arms grow into broad fans.
seed: 1
steps: 900
look: dusk

parameters:
  wander: {default: 0.5, min: 0, max: 2, description: How far a drop strays. More gives broader arms.}
  reach: {default: 60, min: 10, max: 120, description: The length of an arm.}

templates:
  cloud:
    shape: none
    rules:
      - produce: drop
      - {when: {near: {ice: {within: 9}}}, die: true}
  drop:
    shape: sphere
    size: 0.3
    view: {min_distance: 1.1}
    flight:
      preset: gnats
      plane: xz
      flocks_with: []
      max_velocity: 0.8
      max_acceleration: 1
      random: wander
      urges: {toward: [0, 0, 0], weight: 0.2}
    rules:
      - when: {near: ice}
        produce:
          template: ice
          count: 12
          offset:
            - (1 - 2 * (index // 6)) * (x * cos(60 * index) - height * sin(60 * index)) - x
            - 0
            - x * sin(60 * index) + height * cos(60 * index) - height
        die: true
  ice:
    shape: icosahedron
    size: 1.3
    material: glowing
    color: {ramp: ["#2434a0", "#2a7cb8", "#9fd0e0"], over: sqrt(x^2 + height^2), to: reach}

start: [ice, {template: cloud, position: [0, 0, reach]}]

world: {ground: false, limits: {blocks: 50000}}
camera: front
