"""Reads what the pages of this app post."""
