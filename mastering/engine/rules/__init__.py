"""Applies the rules that people write to say which records are the same."""
