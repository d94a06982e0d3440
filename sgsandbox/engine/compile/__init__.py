"""From a Grammar to the flat tables that kernels read."""
