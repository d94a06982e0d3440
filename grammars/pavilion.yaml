# Spinners cross a shell from foot to foot. Each leaves a fibre, and is drawn sideways to the fibres before it.
name: Pavilion
description: Fibres flow over a scalloped shell, and gather into ribs by following each other's traces.
watch: The first fibres wander alone. Later ones are drawn to them, and ribs appear that nobody planned.
try: Set `bundling` to 0, and the spinners ignore each other. The fibres spread evenly, without ribs.
seed: 1
steps: 780
look: dusk
parameters:
  bundling: {default: 0.14, min: 0, max: 0.5, description: How strongly a spinner follows traces. 0 is the control.}
  feet: {default: 5, min: 3, max: 8, description: How many feet it stands on.}
  fibres: {default: 150, min: 10, max: 400, description: How many leave each foot.}
forms:
  shell: {formula: "z - 17 + (x^2 + y^2) / 900 * (10 + 7 * cos(feet * atan2(y, x)))",
          min: [-31, -31, 0], max: [31, 31, 18]}
  plan: {cylinder: 30.5, height: 100}
links:
  fibre: {radius: 0.06, color: {ramp: ["#f3e6c9", "#d9913b", "#8a2f1d"], over: crowd, from: 0, to: 90}}
templates:
  foot:
    shape: cylinder
    size: [3.5, 3.5, 1.2]
    color: "#3a3532"
    rules:
      - when: {every: 4, step: {max: 4 * fibres}}
        produce: {template: spinner, spread: 1, set: {goal: "goal + 360 / feet * floor(random(1, feet))"}}
  spinner:
    shape: none
    lifespan: 190
    counters: {goal: goal, crowd: 0, bow: "random(-1, 1)"}
    let:
      home: 30 * vector(cos(goal), sin(goal), 0) - position
      course: rotated(unit(home), normal_of(shell), bow * min(length(home), 40))
      trace: mean(knot, offset - dot(offset, ahead) * ahead, within=1.6, angle=180, where=other.age > 6)
    flight: {velocity: 0.6 * unit(velocity + course / 4 + bundling * trace), keep_on: shell, keep_inside: plan}
    rules:
      - set: {crowd: "mix(crowd, sees(knot, within=1, angle=180), 0.15)"}
      - when: {every: 2}
        produce: {template: knot, offset: 0.4 * bow * normal_of(shell), link: {kind: fibre, from: previous}}
      - {when: {test: length(home) < 1}, die: true}
  knot: {shape: none}
start: {template: foot, count: feet, ring: 30, set: {goal: 360 * index / feet}}
camera: {azimuth: 20, elevation: 22}
