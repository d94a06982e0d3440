"""The solids, and things placed as solids."""

SHAPES = ("tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron", "sphere", "cylinder", "cone", "ant")
MESH_SUFFIXES = (".glb", ".obj", ".stl", ".gltf")  # of the files that a user's mesh can come from
USUAL_DETAIL = 3
SIDES = {1: 6, 2: 8, 3: 16, 4: 32, 5: 64}  # of what is round, at each level of detail
