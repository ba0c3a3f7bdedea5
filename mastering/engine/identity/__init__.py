"""Gives one run's clusters their lasting entity ids."""
