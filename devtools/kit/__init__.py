"""Builds the portable kits. `files/` holds what goes into them besides Python and the libraries."""
