"""From a Grammar to flat tables, and the step that runs them."""

# Goes up whenever a correction changes what a grammar and seed grow.
ENGINE_VERSION = 1
