"""The bars, panels and dialogs round the 3D view."""
