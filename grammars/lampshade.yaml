# Veins climb a vase, as in `venation`. Then each tip joins the vein ahead of it, which closes the cells.
#   sgsandbox run lampshade -o shade.stl --solid --height 120 --smooth 1.5 --triangles 200000 --drop-loose
name: Lampshade
description: A net of veins grows round a vase between two rings, to be printed as one smooth body.
watch: Veins climb an unseen vase. From step 230, their tips join up and close the cells.
try: Lower `sources` to 300, and the net has fewer veins and far larger holes.
seed: 1
steps: 260
look: dusk
parameters:
  sources: {default: 1300, min: 300, max: 3000, description: More make smaller cells.}
  belly: {default: 9, min: 0, max: 14, description: How far it swells.}
forms:
  vase: {formula: sqrt(x^2 + y^2) - 15 + z / 12 - belly * sin(8.35 * z ^ 0.75), min: [-32, -32, 1], max: [32, 32, 58]}
links:
  vein: {radius: 0.3 + 0.1 * load ^ 0.42, color: ivory}
  bridge: {radius: 0.38, color: ivory}
  rim: {radius: 1, color: ivory}
templates:
  dormant: {shape: none, rules: {when: {test: age + 50 > 1.3 * z + 130 * (0.618 * id % 1) ^ 0.4}, become: source}}
  source:
    shape: none
    counters: {picked: -1}
    rules:
      - set: {picked: "nearest(node, other.id + 1, within=16) - 1"}
      - {when: {sees: {node: {within: 1.6}}}, die: true}
  node:
    shape: none
    counters: {load: 1}
    let:
      pull: sum(source, unit(offset), within=16, where=other.picked == id)
      stride: 1.2 * unit(cross(cross(normal_of(vase), pull), normal_of(vase))) - distance_to(vase) * normal_of(vase)
    rules:
      - set: {load: "1 + sum(outgoing(vein), other.load)"}
      - when: {test: "step % 2 and length(pull) and not sees(outgoing(vein), where=length(offset - stride) < 0.5)"}
        produce: {template: node, offset: stride, velocity: stride, link: vein}
      - when: {step: {min: 230}, test: generation and load == 1 and not sees(bridge)}
        link: {kind: bridge, to: [node, lip], within: 7, where: "dot(unit(offset), ahead) > 0.6"}
  lip: {shape: none, rules: {when: {step: 225, test: z and id % 3 == 0}, link: {kind: bridge, from: node, within: 7}}}
start:
  - {template: node, count: 9, ring: 15}
  - {template: lip, count: 72, ring: 15, link: rim}
  - {template: lip, count: 48, ring: 10, position: [0, 0, 60], link: rim}
  - {template: dormant, count: sources, cover: vase}
