"""Serves the pages for projects and members, for accounts, and for signing in."""
