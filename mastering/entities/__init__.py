"""Cluster runs: the trained model, entity ids and golden records."""
