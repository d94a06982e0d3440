name: Predator and prey
description: Hunters spend energy and win it back by eating fish, which school, flee and breed.
seed: 1
steps: 500
parameters:
  appetite: {default: 14, min: 0, max: 60, description: The energy in one fish.}
templates:
  fish:
    shape: cone
    size: [0.5, 0.9, 1.7]
    color: {ramp: ["#14659c", "#1fb0b8"]}
    view: {max_distance: 4, min_distance: 1.4, max_angle: 140}
    flight: {preset: birds, max_velocity: 0.5, plane: xy, flocks_with: fish, urges: [{pace: 0.4}, {away: hunter, within: 7, weight: 0.2}]}
    rules:
      - when: {chance: 0.008, near: {fish: {max: 9, within: 4}}}
        produce: fish
      - produce: wake
  hunter:
    shape: cone
    size: [1.5, 1.5, 4]
    color: "#e03a1e"
    counters: {energy: 100}
    flight: {preset: coast, max_velocity: 0.65, max_acceleration: 0.06, plane: xy, urges: [{pace: 0.6}, {toward: fish, within: 14}]}
    rules:
      - {add: {energy: -1}, produce: streak}
      - {consume: {template: fish, within: 1.2}, add: {energy: appetite}}
      - {when: {test: energy > 220}, produce: {template: hunter, turn: {yaw: 90}}, add: {energy: -120}}
      - {when: {test: energy <= 0}, die: true}
  wake: {pose: joined, lifespan: 14, size: 0.3 - age / 50, color: "#7fd0d8"}
  streak: {pose: joined, lifespan: 70, size: 0.8 - age / 90, color: {ramp: ["#e03a1e", "#f7b733"], over: age, to: 60}}
start:
  - {template: fish, count: 700, position: [0, 0, 1], box: [100, 80, 0], turn: {pitch: 90, yaw: random(0, 360)}}
  - {template: hunter, count: 5, position: [0, 0, 1], ring: 25}
world: {bounds: {min: [-55, -40, 0], max: [55, 40, 2]}}
camera: {azimuth: 0, elevation: 58}
