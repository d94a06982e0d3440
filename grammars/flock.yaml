# No rules and no blocks: only separation, alignment and cohesion, and a pull that keeps the birds at home.
name: Flock
description: Thousands of birds, scattered at random, order themselves into a murmuration.
watch: The birds start every which way and gather into streams, although none of them leads.
try: Set `alignment` to 0, and the birds stop copying each other. The dense streams never form.
seed: 1
steps: 250

parameters:
  birds: {default: 5000, min: 10, max: 50000, description: The size of the flock.}
  alignment: {default: 0.25, min: 0, max: 1, description: How keenly a bird matches its neighbours.}

templates:
  bird:
    shape: cone
    size: [1.3, 0.45, 2]
    color: {ramp: sunset, over: height, from: 20, to: 52}
    view: {max_distance: 5, min_distance: 1.8, max_angle: 130}
    flight:
      preset: birds
      alignment: alignment
      urges:
        - {pace: 0.7, weight: 0.3}
        - {around: [0.2, 0, 1], center: [0, 0, 36], radius: 34, weight: 0.006}
        - {toward: [x, y, 36], weight: 0.012}
        - {noise: 40, weight: 0.015}

start:
  - {template: bird, count: birds, position: [0, 0, 36], spread: 32, launch: 0.5, jitter: 180}

camera: {elevation: 24}
