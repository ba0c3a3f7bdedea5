"""Keeps a project current, with refreshes, their schedules, matching on arrival and erasure."""
