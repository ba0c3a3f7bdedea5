"""Edits graded rules, and shows what their patterns decide and the groups that they find."""
