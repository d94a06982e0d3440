"""Saved worlds and recipes as bytes: codecs, checks and migrations."""
