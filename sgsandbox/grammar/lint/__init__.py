"""Problems that show only in a grammar as a whole."""
