# Motes are drawn in along the ground, and then circle the axis at a distance that grows with their height.
name: Vortex
description: Embers spiral in along the ground and up a widening funnel, trailing streaks of light.
watch: Each ember circles the axis, and keeps farther from it the higher it gets.
try: Set `flare` to 0, and the funnel becomes a narrow tube.
seed: 1
steps: 260
look: neon

parameters:
  swirl: {default: 0.22, min: 0, max: 0.5, description: How strongly a mote circles the axis.}
  flare: {default: 0.011, min: 0, max: 0.03, description: How fast the funnel widens.}

templates:
  source:
    shape: none
    rules:
      produce: {template: mote, count: 4, turn: {roll: 360 * random()}, move: [0, "random(26, 40)", 0.3]}
  mote:
    shape: sphere
    size: 0.45
    color: "#ffe9b8"
    material: glowing
    lifespan: random(150, 230)
    counters: {lane: "random(0.7, 1.3)"}
    flight:
      preset: smoke
      max_velocity: 1.1
      max_acceleration: 0.5
      direction: 0.055 * clamp(age / 15 - 3, 0, 1)
      ground: slide
      urges:
        - around: z
          center: [4 * sin(7 * height), 0, 0]
          radius: lane * (2.5 + flare * height ^ 2) + max(0, 34 - 0.55 * age)
          weight: swirl
        - {noise: 14, weight: 0.02}
    rules: {produce: streak}
  streak:
    shape: cylinder
    pose: joined
    lifespan: 30
    size: 0.24 - age / 130
    material: glowing
    color: {ramp: ["#1f4fd8", "#9c2c97", "#ff5d30", "#ffb03e"], over: parent_age + 60 * (1 - lane), from: 20, to: 190}

start: source

camera: {elevation: 18}
