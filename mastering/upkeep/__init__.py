"""Keeping a project current: refreshes, their schedules, matching on arrival, and erasure."""
