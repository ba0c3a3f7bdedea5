"""Every write: the role check, the transaction and the audit row."""
