"""From text to a checked, frozen Grammar."""
