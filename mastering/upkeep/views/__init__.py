"""Serves the pages for refreshes, look-ups and erasure."""
