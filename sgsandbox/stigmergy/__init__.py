"""What things leave and sense: cells of space, and the index of blocks in them."""
