# Canfield's Ant Simulator. Each seed is another world. A step is one of its ticks, so 60 a second is its pace.
name: Ants with goals
description: Ants plan paths, remember piles, mark edges, eat from the store, starve and are born.
watch: Marked roads join the hill to the piles. Every 600 steps, stored food turns into new ants.
try: Raise `side` to about 60. The ways are longer, so far less food comes home and fewer ants are born.
seed: 7
steps: 6000
look: dusk

parameters:
  mark: {default: 10, min: 0, max: 30, description: The scent that a laden ant leaves on an edge. 0 switches it off.}
  side: {default: 30, min: 10, max: 300, description: The width of the world.}

scents:
  marks: {edges: true, evaporation: 0, fading: 0.01, color: "#ffab2e", full: 2}

templates:
  rock:
    role: fixed
    shape: dodecahedron
    size: [1.25, 1.25, 0.8 + 0.5 * random()]
    spin: random(0, 360)
    color: {ramp: ["#3f4660", "#7a809a"]}
  food:
    role: food
    shape: icosahedron
    counters: {food: 300}
    size: 0.25 + 0.2 * food ^ (1 / 3)
    color: "#8be03a"
  hill:
    role: nest
    shape: cone
    size: [2.2, 2.2, 1.4]
    color: "#b5763f"
    rules:
      - when: {every: 600, test: food >= 1}
        produce: {template: ant, count: "max(1, floor(food / 10))"}
        add: {food: "-max(1, floor(food / 10))"}
  ant:
    size: 1.1
    color: "#d9c3ae"
    mind: {goals: {scent: marks, mark: mark}}

terrain:
  size: [side, side]
  shapes:
    - {template: hill, scatter: 1}
    - {template: food, scatter: "random(5, 15)", set: {food: "round(random(50, 750))"}}
    - {template: rock, scatter: "random(10, 50)"}
    - {template: ant, at: hill, count: "random(30, 60)"}

camera: {azimuth: 0, elevation: 46, target: [side / 2, 0.47 * side, 0], distance: 1.55 * side}
