"""Holds what only benchmarks and tests need: data with a known truth, and measures of accuracy."""
