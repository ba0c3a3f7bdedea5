"""Runs long work, with the job row, its one runner and the sweeper."""
