"""Where a terrain's map and shapes put things."""
