"""Serves the pages of the first three stages."""
