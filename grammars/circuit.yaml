# A router that sees copper ahead swerves or ends in a part, so the board fills up by itself.
name: Circuit
description: Tracks run out from chips, turn by eighths and stop short of each other, in the paper's pixel style.
watch: A track ends in a pad or a part as soon as it sees another track ahead.
try: Set `forking` to 0, and only the twelve tracks of each chip are left. Much of the board stays bare.
seed: 1
steps: 120
look: pixel

parameters:
  forking: {default: 0.25, min: 0, max: 0.5, description: The chance of a side track in each step.}
  bending: {default: 0.2, min: 0, max: 1, description: The chance of a bend in every fourth step.}

templates:
  board: {size: [72, 72, 3], color: "#14594a"}
  chip:
    size: [11, 11, 3]
    color: "#596080"
    rules:
      when: {age: 1}
      produce:
        template: router
        count: 12
        turn: {roll: 90 * index, pitch: 90}
        move: [3.5 * (index // 4 - 1), -1.3, 5]
        launch: 1
  router:
    color: {palette: ["#f7b733", "#7fe0b0", "#3fb08a"], over: "min(generation - 1, 2)"}
    view: {max_distance: 3.3, min_distance: 0, max_angle: 65}
    flight: {preset: coast, plane: xy}
    rules:
      - produce: track
      - when: {age: {min: 2}, any: [{sees: track}, {near: {chip: {within: 7}}, age: {min: 4}}]}
        die: true
        choose: [{weight: 6, produce: pad}, {produce: can}, {produce: diode}]
      - when: {every: 4, chance: bending}
        choose: [{turn: {yaw: 45}}, {turn: {yaw: -45}}]
      - when: {chance: forking, age: {min: 4}, not: {near: {track: {min: 7, within: 4.5}}}}
        produce: {template: router, turn: {yaw: 90 if random() < 0.5 else -90}}
  track: {pose: joined, size: [0.9, 0.3, 0.6], color: {inherit: gold}}
  pad: {shape: cylinder, size: [2, 2, 0.8], color: "#fff4e2"}
  can: {shape: cylinder, size: [3, 3, 7], color: {palette: ["#3a7bd5", "#36b5d8"]}}
  diode: {shape: sphere, size: 2.8, color: "#ee4d40"}

start:
  - {template: board, position: [0, 0, 1.5]}
  - {template: chip, position: [0, 0, 4.5], points: [[-19, -17, 0], [18, -19, 0], [-16, 19, 0], [17, 16, 0]]}

world: {bounds: {min: [-34, -34, 0], max: [34, 34, 9], edge: remove}}
camera: {view: isometric, elevation: 45}
