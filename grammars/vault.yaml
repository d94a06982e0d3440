# A mason rises, bends outward and stops at the edge of its pier's bay, where the neighbour's mason arrives too.
name: Vault
description: Piers rise and fan out into ribs, which bend until they meet their neighbours.
watch: The ribs rise as one pier, and then fan out until they meet those of the next.
try: Lower `ribs` to 4, and the fans thin out to four bare ribs on each pier.
steps: 110
look: clay

parameters:
  bay: {default: 18, min: 12, max: 22, description: The distance between piers.}
  ribs: {default: 16, min: 4, max: 32, description: How many ribs spring from a pier.}

templates:
  pier:
    shape: cylinder
    size: [3.6, 3.6, 1.6]
    counters: {home_x: x, home_y: y}
    rules:
      when: {age: 1}
      produce: {template: mason, count: ribs, fan: 0, move: [0, 1.1, 0], launch: 0.5}
  mason:
    flight: {preset: coast}
    rules:
      - produce: rib
      - when: {age: 30}
        produce: {template: boss, scale: 0.7}
      - when: {age: {min: 30}}
        turn: {pitch: 1.9}
      - when: {every: 6, age: {min: 40}}
        produce: {template: tie, scale: sqrt((x - home_x)^2 + (y - home_y)^2)}
      - when: {test: "max(abs(x - home_x), abs(y - home_y)) > bay / 2 - 0.2"}
        produce: boss
        die: true
  rib: {shape: cylinder, pose: joined, size: [0.5, 0.5, 0.2]}
  tie: {pose: aligned, size: [6.4 / ribs, 0.25 / scale, 0.3 / scale]}
  boss: {shape: dodecahedron, size: 1.3}
  flag: {size: [bay / 4 - 0.15, bay / 4 - 0.15, 0.3]}

start:
  - {template: pier, grid: [4, 5, 1], spacing: bay, position: [-1.5 * bay, 0, 0.8]}
  - {template: flag, grid: [17, 21, 1], spacing: bay / 4, position: [-2 * bay, -bay / 2, 0]}

camera: {azimuth: 0, elevation: -14, target: [0, 30, 21], distance: 52}
