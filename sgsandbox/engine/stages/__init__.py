"""The compiled stages of a step."""
