# No agents at all. Each cube buds the next, and a bud is dropped where it is crowded.
name: Coral
description: Cubes that reproduce, turning and shrinking a little each time, fill the space they find.
watch: Nothing moves. Each cube buds once, just after its birth, and only where there is room.
try: Set `forking` to 0, and each of the seven first cubes grows into one bare arm.
seed: 2
steps: 70

parameters:
  forking: {default: 0.13, min: 0, max: 0.5, description: The share of cubes that bud twice.}
  length: {default: 42, min: 5, max: 70, description: Cubes from foot to tip.}

templates:
  polyp:
    pose: aligned
    size: 2.6
    color: {inherit: "#3d1a78", hue: 2.9, saturation: 0.997, brightness: 1.02}
    rules:
      - when:
          age: 1
          generation: {max: length}
          test: height > 0
          any:
            - generation: {max: 6}
            - near: {polyp: {max: 7, within: 3.4 * scale}}
        choose:
          - weight: 1 - forking
            produce: {template: polyp, move: 1.3, scale: 0.972, turn: {roll: 12}, jitter: 13}
          - weight: forking
            produce: {template: polyp, count: 2, fan: 28, move: 1.5, scale: 0.96, turn: {roll: 70}}

start:
  - {template: polyp, count: 7, ring: 3, position: [0, 0, 0.5], turn: {roll: -90}, fan: 32}
