"""Sources, their records, and the attributes and tags that they map onto."""
