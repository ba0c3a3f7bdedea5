"""Gifts, orders or invoices: rows that belong to a source's records, and are never matched."""
