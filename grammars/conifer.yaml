# The leader never forks. It sends out whorls of boughs, and a bough lives as long as the leader then had left to grow.
name: Conifer
description: Spruces keep one leader, and whorls of ever shorter boughs give them their taper.
watch: The tip never forks. The higher a whorl of boughs sets out, the sooner it stops.
try: Lower `boughs` to 3, and the spruces turn so sparse that their trunks show.
seed: 1
steps: 130
look: mist

parameters:
  boughs: {default: 7, min: 3, max: 12, description: How many boughs make a whorl.}
  sag: {default: 0.012, min: 0, max: 0.03, description: How far a bough sinks before its tip turns up.}

templates:
  leader:
    counters: {left: 100}
    flight: {preset: coast, max_velocity: 0.6, random: 0.01, direction: 0.05}
    rules:
      - {produce: trunk, add: {left: -1}}
      - when: {every: 7, age: {min: 10}}
        produce: {template: bough, count: boughs, fan: 62 + 0.3 * left, turn: {roll: 47 * age}, jitter: 6, launch: 0.6}
      - when: {test: left < 8}
        produce: {template: needles, count: 6, fan: 30, turn: {roll: 30 * age}, move: 0.5}
      - {when: {test: left <= 0}, die: true}
  bough:
    counters: {reach: "(3 + 0.36 * left) * random(0.8, 1.1)"}
    lifespan: reach
    flight: {preset: coast, max_velocity: 0.55, direction: sag * (4 * age / reach - 2.4), ground: slide}
    rules:
      - produce: [limb, {template: needles, count: 3, fan: 30, move: 0.4}]
      - when: {every: 2, test: age > reach / 5}
        produce: {template: sprig, count: 2, turn: {yaw: 100 * index - 50}, jitter: 12, set: {reach: reach - age}}
  sprig:
    lifespan: 2 + 0.42 * reach
    flight: {preset: coast, max_velocity: 0.5, direction: -0.04}
    rules:
      - produce: {template: needles, count: 4, fan: 38, turn: {roll: 45 * age}, move: 0.4}
      - when: {chance: 0.02, test: left < 60}
        produce: {template: cone, offset: [0, 0, -1], velocity: [0, 0, -1]}
  trunk: {shape: cylinder, pose: joined, size: [0.2 + left / 42, 0.2 + left / 42, 0.3], color: "#5a3a2a"}
  limb: {shape: cylinder, pose: joined, size: 0.3, color: "#5a3a2a"}
  cone: {shape: sphere, pose: aligned, size: [0.6, 0.6, 1.6], color: "#b5622c"}
  needles:
    shape: tetrahedron
    pose: aligned
    size: [0.4, 0.4, 1.9]
    color: {ramp: ["#0b3b36", "#1d6b4a", "#a9cf54"], over: "parent_age / (2 + 0.42 * reach) * random(0.3, 1)"}

start:
  - {template: leader, velocity: [0, 0, 0.6]}
  - {template: leader, velocity: [0, 0, 0.6], position: [-29, 2, 0], set: {left: 66}}
  - {template: leader, velocity: [0, 0, 0.6], position: [28, 4, 0], set: {left: 45}}

camera: {azimuth: 10, elevation: 10}
