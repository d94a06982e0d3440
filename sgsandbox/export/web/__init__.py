"""A web page that shows a world."""
