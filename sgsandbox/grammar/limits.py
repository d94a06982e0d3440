"""How large a grammar may be. The reference page lists these."""

FORMAT = 1
ENGINE = 2  # goes up whenever a correction changes what a grammar and seed grow

FILE_BYTES = 2_000_000
MAP_BYTES = 42_000_000  # ten for each cell: in UTF-16, any character with a space and CR LF after it
VALUES = 120_000
NESTING = 40
INCLUDES = 32
MESHES = 32
MESH_BYTES = 64_000_000
TEMPLATES = 500
RULES = 200
COUNTERS = 32
SCENTS = 16
LINK_KINDS = 16
FORMS = 32
FORM_POINTS = 1_000_000  # of one start entry
SCENT_CELLS = 16_000_000
READINGS = 64
LETS = 32
QUERIES = 256  # numbers that the queries of one template give; a vector is three
LINES = 32  # that one producer lays side by side
TERRAIN_CELLS = 1 << 22
ROUTINES = 32
MEMORIES = 8
RAYS = 360
NAME_LENGTH = 100
FORMULA_LENGTH = 500
FORMULA_INSTRUCTIONS = 400
FORMULA_OPERATIONS = 4000  # with vectors written out as numbers
FORMULA_DEPTH = 150
FORMULA_CHARACTERS = 300_000
PROBLEMS = 100

AGENTS = 10_000_000
BLOCKS = 50_000_000
LINKS = 50_000_000
STEPS = 1_000_000_000
SEED = 2**64 - 1
COORDINATE = 1e9
MAGNITUDE = 1e6
SPEED = 1e8
