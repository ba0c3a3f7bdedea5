"""Serves the routes of the desk, of verifying, of files of labels, and of the team."""
