
name: Pole
seed: 4
steps: 5
parameters:
  pace: {default: 1, min: -2, max: 2}  # upward
  height: 1
templates:
  riser: {flight: {preset: coast, max_velocity: 9, random: 0.01}, rules: {produce: rung}}
  rung: {size: height, color: red}
start: {template: riser, position: [0, 0, 20], velocity: [0, 0, pace]}
