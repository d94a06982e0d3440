"""The bars, panels and dialogs around the 3D view."""
