"""The solids, and things placed as solids."""

SHAPES = ("tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron", "sphere", "cylinder", "cone", "ant")
MESH_SUFFIXES = (".glb", ".obj", ".stl", ".gltf")  # of the files that a user's mesh can come from
