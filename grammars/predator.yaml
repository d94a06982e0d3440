# Every step costs a hunter energy. It divides when it has plenty, and dies when it has none.
name: Predator and prey
description: Hunters spend energy and win it back by eating fish, which school, flee and breed.
watch: The school parts round each red hunter. A hunter that eats well divides in two.
try: Set `appetite` to 0, and a fish gives no energy. The hunters starve, and the fish multiply.
seed: 1
steps: 300
look: dusk
parameters: {appetite: {default: 9, min: 0, max: 60, description: The energy in one fish.}}
templates:
  swimmer: {shape: cone, flight: {preset: fish, plane: xy, flocks_with: fish, separation: 0.3, cohesion: 0.008}}
  fish:
    extends: swimmer
    size: [0.9, 0.5, 1.8]
    color: {ramp: ["#1f6fb0", "#6fe0e8"]}
    view: {max_distance: 4, min_distance: 1.4, max_angle: 140}
    flight:
      urges: [{pace: 0.4}, {away: hunter, pick: mean, within: 7, weight: 0.2},
              {toward: [0, 0, 1], weight: (x^2 + y^2) / 70000}]
    rules:
      - {when: {chance: 0.006 / (1 + sees(hunter)), near: {fish: {max: 14, within: 4}}}, produce: fish}
      - {when: {every: 2}, produce: wake}
  hunter:
    extends: swimmer
    size: [1.9, 1.4, 4.5]
    color: "#e03a1e"
    counters: {energy: 100}
    flight: {max_velocity: 0.55, flocks_with: [], urges: [{pace: 0.55}, {toward: fish, within: 25}]}
    rules:
      - {add: {energy: -1}, produce: streak}
      - {consume: {template: fish, within: 2}, add: {energy: appetite}}
      - {when: {test: energy > 220}, produce: {template: hunter, turn: {yaw: 90}}, add: {energy: -120}}
      - {when: {test: energy <= 0}, die: true}
  wake: {pose: joined, lifespan: 14, size: 0.3 - age / 50, color: "#1f7fb0", material: glowing}
  streak: {extends: wake, lifespan: 70, size: 0.9 - age / 80, color: {ramp: [tomato, orange], over: age / 60}}
start:
  - {template: fish, count: 1100, position: [0, 0, 1], box: [70, 70, 0], turn: {pitch: 90, yaw: 360 * random()}}
  - {template: hunter, count: 8, position: [0, 0, 1], ring: 25}
camera: {azimuth: 0, elevation: 55}
