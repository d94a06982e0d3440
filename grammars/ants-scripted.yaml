# The example script of Agents2007. A trail thins as it counts down, so the freshest in a cell is the one that shows.
name: Scripted ants
description: Ants in a yard do as a four-line script says, and leave trails that stack and fade.
watch: An ant walks straight until something is ahead. It turns back at a wall, and picks up a seed.
try: Raise `duration` to 60, and the trails last long enough to show each ant's whole way.
seed: 1
steps: 45

parameters:
  duration: {default: 14, min: 1, max: 60, description: How many steps a trail lasts.}

templates:
  wall: {role: fixed, size: [1, 1, 0.8], color: {ramp: ["#8f5a40", "#b98260"]}}
  seed: {role: movable, shape: icosahedron, size: 0.7, color: "#f2b632"}
  trail:
    role: trail
    lifespan: duration
    size: [0.7, 0.7, 0.12 - 0.1 * age / duration]
    color: {inherit: gray, saturation: 0.75 - 0.6 * age / duration, brightness: 1.5}
  ant:
    size: 1.6
    color: {palette: ["#b8322a", "#1f5fa8", "#2c7a3f", "#6d3a9c"]}
    mind:
      script:
        agent: make way
        movable: [{when: {carrying: []}, do: take}, random]
        fixed: back
        nothing: go
        routines:
          make way: [{when: {test: laden}, do: left}, back]
    rules:
      - produce: trail

terrain:
  key: {"#": wall, o: seed, A: ant}
  map: |
    ########################
    #......................#
    #..A....o.....A....o...#
    #.......o..............#
    #..o..######....o...A..#
    #..........#...........#
    #.A..o..A..#..o..A..o..#
    #..........#...........#
    #....o.........#####...#
    #..o.....A..o..........#
    #.....o........A...o...#
    #.A.......o..........A.#
    #......o.....o...o.....#
    ########################

camera: {azimuth: 0, elevation: 62, target: [12, 6.5, 0], distance: 36}
