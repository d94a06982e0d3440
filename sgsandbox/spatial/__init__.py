"""Data structures over space: a hash grid, the index of blocks in it, scent fields and path finding."""
