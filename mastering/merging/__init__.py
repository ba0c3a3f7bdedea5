"""Serves the merge list: its pages, its settings, relationships and past merges."""
