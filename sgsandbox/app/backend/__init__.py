"""Dear ImGui on Panda3D, and the look of its widgets."""
