"""Serves the desk, the verifier's pages, and the list of pairs."""
