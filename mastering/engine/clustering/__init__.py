"""Turns scored pairs and decisions into clusters."""
