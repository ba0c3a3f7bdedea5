"""Matches a file to a master list, and keeps the list, each file's runs and the answers."""
