"""Changing a grammar's text."""
