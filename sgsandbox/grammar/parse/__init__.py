"""From text and the files that it names to one normalized tree of nodes."""
