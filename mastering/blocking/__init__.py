"""Keeps blocking models, their estimates, and pair runs."""
