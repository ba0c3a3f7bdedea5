"""Carries a run over to new data, and works again only where records changed."""
