# Fresh pellets smell, and a termite is likelier to add its own where the smell is strong.
# So small heaps grow into pillars, and neighbouring pillars meet in arches once the termites build sideways.
name: Termite mound
description: Termites walk on what they build, and drop pellets where other pellets still smell.
watch: A few stray pellets grow into pillars, and the pillars join in a roof.
try: Set `keenness` to 0, and the smell no longer matters. A few pellets lie about, and no pillar rises.
seed: 1
steps: 620
look: noon

parameters:
  keenness: {default: 0.5, min: 0, max: 2, description: How much the smell raises the chance of a drop.}
  roof: {default: 18, min: 5, max: 19, description: The height at which termites stop climbing and build sideways.}

scents:
  cement: {flat: false, evaporation: 0.04, diffusion: 0.5, color: "#d9731f", full: 6}

templates:
  pellet:
    snap: true
    shape: icosahedron
    size: 1.7
    spin: random(0, 360)
    color: {ramp: ["#6b3a1e", "#b8662c", "#e9b571"], over: height + 5 * random(), to: 24}
  fresh:
    extends: pellet
    rules:
      - deposit: {cement: 1}
      - {when: {age: 25}, become: pellet}
  termite:
    shape: cone
    size: [0.5, 0.5, 1.1]
    color: "#fff6e0"
    counters: {rest: 0}
    flight:
      preset: coast
      hops: surface
      max_acceleration: 1
      random: 0.9
      direction: 0.2 if height < roof else -0.02
      urges: {follow: cement, weight: 0.5}
    rules:
      - add: {rest: -1}
      - when:
          test: rest <= 0
          chance: 0.0016 * (height < 1 and step < 40 and x^2 + y^2 < 22^2) + keenness * 0.2 * min(scent(cement), 1) ^ 2
          any:
            - {test: height < roof + 2, pattern: {level: "??? ?.? ???", below: "??? ?*? ???"}}
            - {chance: 0.04, pattern: {level: "??? ?.? ???", below: "?*? ??? ???"}}
            - {test: height > roof - 3, pattern: {level: "?*? ?.? ???", below: "??? ?.? ???"}}
        produce: fresh
        set: {rest: 30}

start:
  - {template: termite, count: 600, box: [46, 46, 0]}

world: {bounds: {min: [-26, -26, 0], max: [26, 26, 22]}}
camera: {elevation: 9}
