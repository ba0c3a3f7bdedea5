"""Serves the pages of matching a file to a list, and the service that OpenRefine calls."""
