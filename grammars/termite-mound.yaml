# Fresh pellets smell, and a termite is likelier to add its own where the smell is strong.
# So small heaps grow into pillars, and neighbouring pillars meet in arches at the roof.
name: Termite mound
description: Termites walk on what they build, and drop pellets where other pellets still smell.
seed: 2
steps: 800

parameters:
  keenness: {default: 0.5, min: 0, max: 2, description: How much the smell raises the chance of a drop.}

scents:
  cement: {flat: false, evaporation: 0.04, diffusion: 0.5, color: "#d9731f", full: 6}

templates:
  pellet:
    snap: true
    shape: icosahedron
    size: 1.9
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
      direction: 0.1
      urges: {follow: cement, weight: 0.5}
    rules:
      - add: {rest: -1}
      - when:
          test: rest <= 0
          chance: 0.0014 * (height < 1 and step < 40) + keenness * 0.1 * min(scent(cement), 1) ^ 2
          pattern: {level: "??? ?.? ???", below: "?*? ??? ???"}
        produce: fresh
        set: {rest: 30}

start:
  - {template: termite, count: 600, box: [46, 46, 0]}

world: {bounds: {min: [-26, -26, 0], max: [26, 26, 22]}}
camera: {elevation: 14}
