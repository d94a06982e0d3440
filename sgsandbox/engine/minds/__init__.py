"""The ants' minds. Each is one module here, named after its key in `grammar/schema/minds.py`."""
