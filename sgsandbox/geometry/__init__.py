"""The solids, and things placed as solids."""

SHAPES = ("tetrahedron", "cube", "octahedron", "dodecahedron", "icosahedron", "sphere", "cylinder", "cone", "ant")
