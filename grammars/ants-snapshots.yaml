# Keer's desert ant. Right-click it in the window to see what it sees and remembers, and to steer it.
name: Desert ant
description: An ant takes snapshots of the landmarks on its way to the food, and follows them home.
watch: The dark footprints wander out to the food. The red ones lead back, from one snapshot to the next.
try: Set `colors` to 1, and run on to step 200. All landmarks look alike, and the ant still gets home.
seed: 1
steps: 160

parameters:
  colors: {default: 20, min: 1, max: 20, description: How many colours the twenty landmarks share.}

templates:
  nest: {role: nest, shape: cone, size: [5, 5, 2], color: "#8a5a36"}
  food: {role: food, shape: icosahedron, size: 3, color: "#5fb52c"}
  landmark:
    role: fixed
    shape: cylinder
    counters: {number: 0, width: 3}
    size: [width, width, "random(4, 12)"]
    color: {base: "#c9705a", hue: 360 * (number % colors) / colors}
  footprint:
    shape: sphere
    size: 1
    lifespan: 400
    color: {inherit: black}
  ant:
    size: 8
    color: {palette: ["#2b2f36", "#d1352b"], over: laden}
    mind: {snapshots: {method: panoramic}}
    rules:
      - produce: footprint

terrain:
  size: [100, 100]
  shapes:
    - {template: nest, scatter: 1}
    - {template: food, scatter: 1, gap: 50}
    - {template: landmark, scatter: 20, gap: 6, set: {number: index, width: "random(2, 5)"}}
    - {template: ant, at: nest}

camera: {azimuth: -10, elevation: 42}
