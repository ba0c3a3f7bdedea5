"""Cleans values in the way that their tag calls for."""
