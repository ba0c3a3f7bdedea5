"""Keeps sources, their records, and the attributes and tags that they map onto."""
