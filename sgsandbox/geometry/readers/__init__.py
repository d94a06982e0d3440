"""Reading users' mesh files."""
