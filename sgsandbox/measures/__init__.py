"""Numbers that describe a world: its counts, the form of what was built, and the order in its flock."""
