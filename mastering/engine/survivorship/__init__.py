"""From a cluster to its golden record."""
