"""Measures how close a clustering comes to a known truth."""
