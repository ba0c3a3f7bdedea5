"""Turns a cluster into its golden record."""
