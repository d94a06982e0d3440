"""What the window works on: the story of a world, its timeline and its files. Nothing here draws."""
