"""Keeps projects, their members and roles, accounts, and the audit log."""
