"""From a Grammar to flat tables, and the step that runs them."""
