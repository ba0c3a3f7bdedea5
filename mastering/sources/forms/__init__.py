"""What the pages of this app post."""
