"""The pages that look at a whole project."""
