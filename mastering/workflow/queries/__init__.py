"""Tells where a project stands: its stages, and the figures on its dashboard."""
