"""Adds a row in the audit log to the libraries' commands that change an account."""
