"""Browsing clusters and approving them."""
