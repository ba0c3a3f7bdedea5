"""Serves the pages that look at a whole project."""
