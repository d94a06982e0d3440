# Panait and Luke's foraging model, in the scene and with the settings of MASON's AntsForage.
name: Ant trails
description: A thousand ants find their way round two rocks by laying one scent to home and one to food.
watch: The ants wander until one finds the food. From about step 1,000, a busy trail leads round the rocks.
try: Lower `ants` to about 50. With so few searching, the first food comes home much later.
seed: 1
steps: 3000
look: dusk

parameters:
  ants: {default: 1000, min: 1, max: 3000, description: "How many leave the nest, one in each step."}
  evaporation: {default: 0.001, min: 0, max: 0.1, description: The part of each scent that is lost in a step.}

scents:
  to-home: {evaporation: evaporation, color: "#2f8fff", full: 0.6, contrast: 0.4}
  to-food: {evaporation: evaporation, color: "#ffab2e", full: 0.2, contrast: 0.4}

templates:
  rock:
    role: fixed
    shape: dodecahedron
    size: [1.9, 1.9, 1.5 + 3 * random() ^ 2]
    spin: random(0, 360)
    color: {ramp: ["#3f4660", "#7a809a"]}
  food: {role: food, shape: icosahedron, size: 6, color: "#6fc02a", material: glowing}
  nest:
    role: nest
    shape: cone
    size: [7, 7, 4]
    color: "#b5763f"
    rules: {when: {age: {max: ants}}, produce: ant}
  ant: {size: 2.2, color: "#40201a", mind: trails}

terrain:
  size: [100, 100]
  shapes:
    - {template: rock, at: [45, 25], radii: [6 / 0.707 / sqrt(2), 32 / 0.707 / sqrt(2)], angle: 45}
    - {template: rock, at: [35, 70], radii: [6 / 0.707 / sqrt(2), 32 / 0.707 / sqrt(2)], angle: 45}
    - {template: nest, at: [75, 75]}
    - {template: food, at: [25, 25]}

camera: {azimuth: -25, elevation: 42, target: [48, 46, 0], distance: 115}
