"""The growth of a world as tables, for the formats that play it."""
