"""Lets verifiers approve clusters, and split, move and merge them."""
