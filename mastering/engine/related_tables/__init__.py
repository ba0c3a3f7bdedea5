"""Handles gifts, orders or invoices: rows that belong to records, and are never matched."""
