"""The libraries' commands that change an account, each with its row in the audit log."""
