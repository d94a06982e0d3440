"""Fine pictures: paths of light, traced by a shader through the same scene."""
