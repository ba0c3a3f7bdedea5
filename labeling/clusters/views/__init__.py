"""Serves the queue, a cluster's page, and the pages that explain."""
