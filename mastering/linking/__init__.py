"""Matching a file to a master list: the list, the runs over each file, and the answers."""
