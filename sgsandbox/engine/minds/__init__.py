"""Ants: what they keep in mind, and one module for each kind of mind."""
