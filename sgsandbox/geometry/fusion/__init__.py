"""Fusing many solids into one printable body."""
