"""JPEG's row in the table of formats."""

from functools import partial

from sgsandbox.export import picture

write = partial(picture.write, suffix=".jpg")
