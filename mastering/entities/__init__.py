"""Keeps cluster runs: the model, entity ids and their history, golden records, publications."""
