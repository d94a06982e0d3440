# A twig has one urge, downward, and it grows with age.
name: Willow
description: Limbs arch outward, and their twigs droop more the older they get.
watch: The twigs set out in all directions, and only bend down as they age.
try: Set `droop` to 0, and the twigs stick straight out like bristles.
seed: 6
steps: 170
look: mist
parameters:
  droop: {default: 0.004, min: 0, max: 0.02, description: How fast a twig gives way to its weight.}
  forks: {default: 5, min: 1, max: 7, description: How many times a limb forks.}
links:
  bough: {radius: 2.5, color: "#5d4634"}
  wand: {radius: 0.04, color: "#7d7a32"}
templates:
  limb:
    lifespan: 16
    view: {max_distance: 6, min_distance: 6}
    flight: {preset: coast, max_velocity: 0.35 + 0.6 * scale, separation: 0.012, random: 0.08, direction: 0.014}
    rules:
      - produce: {template: wood, scale: 0.68 ^ (age / 16), link: {kind: bough, from: previous}}
      - when: {age: 16, generation: {max: forks - 1}}
        produce: {template: limb, count: 3 - generation % 2, fan: 30, turn: {roll: 70}, jitter: 12, scale: 0.68}
      - when: {generation: {min: forks - 1}, chance: 0.3}
        produce: {template: twig, jitter: 70, launch: 0.45, scale: 1 / scale}
  twig:
    lifespan: random(30, 68)
    flight: {preset: coast, max_velocity: 0.6, direction: -droop * age, ground: die}
    rules:
      - produce: [{template: stem, link: {kind: wand, from: previous}}, {template: leaf, jitter: 40, move: 0.5}]
  wood: {shape: none}
  stem: {shape: none}
  leaf:
    shape: octahedron
    pose: aligned
    size: [0.4, 0.15, 1.3]
    color: {ramp: ["#2f6b2a", "#6fa832", "#cfe06a"], over: parent_age + 24 * random(), from: 12, to: 82}
start: {template: limb, velocity: [0.1, 0, 1]}
camera: {elevation: 8}
