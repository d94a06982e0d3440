"""What the window works on: the history of a world, its timeline and its files. Nothing here draws."""
