# No agents. Each lip lays a ring of tiles and makes the next lip: a little turned, a little farther, a little larger.
name: Shell
description: One ring, turned and enlarged again and again, winds into a spiny shell.
watch: Only the rim grows. Each ring is the last one again, a little turned and a little larger.
try: Set `spire` to 0, and the pointed shell becomes a coil like an ammonite's.
steps: 620
look: noir

parameters:
  growth: {default: 1.62, min: 1.3, max: 2.2, description: How many times larger each whorl is than the last.}
  spire: {default: 2.1, min: 0, max: 4, description: How far a whorl slides along the axis. 0 gives an ammonite.}
  spines: {default: 10, min: 1, max: 20, description: How many rows of spines a whorl has.}

templates:
  lip:
    shape: none
    counters: {rib: 0}
    lifespan: 1
    rules:
      - when: {generation: {max: 599}}
        produce:
          template: lip
          turn: {roll: 3}
          move: spire / 120
          scale: growth ^ (1 / 120)
          set: {rib: (generation * spines / 120) % 1}
      - produce:
          template: tile
          count: 72
          turn: {yaw: 5 * index}
          move: [1.15 * cos(5 * index), 0, 1.15 * sin(5 * index) + 1 + 0.12 * rib ^ 3]
          set: {band: index}
      - when: {test: rib + spines / 120 > 0.999}
        produce:
          template: spine
          count: 7
          turn: {yaw: 145 - 20 * index}
          move: [1.15 * cos(145 - 20 * index), 0, 1.15 * sin(145 - 20 * index) + 1.3]
          scale: 1 if index == 1 else 0.5
  tile:
    counters: {band: band}
    shape: sphere
    pose: aligned
    size: [0.15, 0.19, 0.12]
    color:
      ramp: ["#fff4e2", "#f7d9ae", "#d9662b", "#6b1d2d"]
      over: sin(40 * band + 90 * sin(30 * generation)) + 0.4 * sin(10 * band)
      from: -0.5
      to: 1.3
  spine: {shape: cone, pose: aligned, size: [0.3, 0.3, 1.1], color: "#fff4e2"}

start:
  - {template: lip, position: [0, 0, 16.5], velocity: [1, -0.4, 0.2], scale: 0.6}

camera: {azimuth: 204, elevation: 22}
