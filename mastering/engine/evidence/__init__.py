"""Tells why each merged record is in its entity, as one table."""
