"""Cluster runs: the trained model, entity ids and their history, golden records, publishing."""
