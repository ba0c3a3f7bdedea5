"""Estimates accuracy by a blind audit, and generates the customers of the demo."""
