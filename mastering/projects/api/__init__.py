"""Serves the routes for projects and members, and for accounts."""
