# Uses every part of format 1. Its hash is held in the tests, so it must never be edited.
format: 1
seed: 18446744073709551615
steps: 60
parameters:
  vigour: {default: 0.4, min: 0, max: 1}
templates:
  moth:
    counters: {energy: random(5, 9)}
    lifespan: random(40, 90)
    view: {max_distance: 3 + scale, max_angle: 2 rad}
    color: {ramp: ocean, over: energy, to: 12}
    flight:
      cohesion: 0.05
      flocks_with: [moth, dust]
      urges: [{noise: 7}, {around: z, radius: 9, weight: 0.02}, {away: bat, within: 5, pick: mean}]
    rules:
      - when: {every: 4, not: {sees: {dust: 3}}}
        choose:
          - {weight: vigour, produce: {template: dust, spread: 1}}
          - {add: {energy: exp(-age / 20) ^ 1.5}}
          - {turn: {yaw: 40 * sin(9 * age), roll: log(1 + step)}}
      - when: {any: [{test: energy > 10}, {chance: 0.002}]}
        become: stone
  bat:
    extends: moth
    lifespan: 0
    flight: {preset: birds, plane: xy, ground: slide, urges: [{toward: moth, arrive: 2}, {pace: 0.5}]}
    rules:
      - produce: {template: thread, count: 2, fan: 90, move: 0.5}
      - consume: moth
        add: {energy: 1}
      - when: {age: 25, generation: 0}
        produce: {template: bat, jitter: 50, launch: 0.3, scale: 0.8, set: {energy: 1}}
  dust: {shape: sphere, lifespan: 9, color: {palette: autumn}}
  stone: {shape: dodecahedron, spin: 7 * born}
  thread: {shape: cylinder, pose: joined, size: 0.2, color: {inherit: red, hue: 12}}
start:
  - {template: moth, count: 1200, box: 36, position: [0, 0, 18]}
  - {template: bat, count: 4, ring: 6, position: [0, 0, 12], step: 5}
  - {template: stone, grid: [2, 2, 1], spacing: 4}
world:
  bounds: {min: [-20, -20, 0], max: [20, 20, 40], edge: wrap}
