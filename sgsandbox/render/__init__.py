"""Pictures from arrays of solids, the same on and off screen."""
