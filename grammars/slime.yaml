# No cell sees another. Each leaves a scent and steers up the scent, so paths that are used grow stronger.
name: Slime
description: Cells that follow each other's scent draw a network of veins.
watch: The even crowd draws together into veins, because a path that is used smells stronger.
try: Set `reach` to 0, and the cells smell only where they are. They gather in spots instead of veins.
seed: 1
steps: 90
look: dusk

parameters:
  appetite: {default: 0.24, min: 0, max: 0.5, description: How keenly a cell follows the scent.}
  reach: {default: 3, min: 0, max: 10, description: "How far ahead it smells. At 0, cells gather in rings."}
  fading: {default: 0.06, min: 0.005, max: 0.3, description: The part of the scent that is lost each step.}

scents:
  slime:
    min: [-70, -70, 0]
    max: [70, 70, 0]
    cell: 0.5
    evaporation: fading
    diffusion: 0.7
    color: "#d9a91f"
    full: 9

templates:
  cell:
    shape: sphere
    size: 0.45
    counters: [crowd]
    color: {ramp: sunset, over: crowd, to: 14}
    flight:
      preset: coast
      max_velocity: 0.5
      plane: xy
      random: 0.03
      urges:
        - {pace: 0.5, weight: 0.8}
        - {follow: slime, ahead: reach, weight: appetite}
        - {toward: [0, 0, 0], weight: "0.2 if x^2 + y^2 > 62^2 else 0"}
    rules:
      - deposit: {slime: 1}
        set: {crowd: scent(slime)}

start:
  - template: cell
    count: 12000
    position: [56 * sqrt(index / count) * cos(137.508 * index), 56 * sqrt(index / count) * sin(137.508 * index), 0.2]
    turn: {pitch: 90, yaw: 360 * random()}

camera: {azimuth: 0, elevation: 58}
