"""Turns what the editors post into settings."""
