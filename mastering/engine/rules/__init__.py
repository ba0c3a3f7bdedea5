"""Rules that people write to say which records are the same."""
