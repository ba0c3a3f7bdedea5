"""Defines the types that every stage shares."""
