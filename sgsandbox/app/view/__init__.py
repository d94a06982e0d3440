"""The 3D view: camera, picking, pointer tools and what is drawn over the scene."""
