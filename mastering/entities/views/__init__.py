"""Serves the pages about runs, rules, golden records and publishing."""
