"""Pairs the columns and rows of a file that arrives with those that are stored."""
