"""Makes each change to a list, a file or an answer."""
