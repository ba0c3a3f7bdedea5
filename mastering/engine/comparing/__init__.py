"""Measures how alike two prepared records are."""
