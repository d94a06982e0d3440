"""USD scenes. Importing any of these modules needs the usd extra."""
