"""Blocking models, their estimates, and pair runs."""
