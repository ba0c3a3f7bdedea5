"""The pages for refreshes, look-ups and erasure."""
