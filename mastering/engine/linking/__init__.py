"""Finds each row of a file in a reference list. `stage.link` is the way in."""
