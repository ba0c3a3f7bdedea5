"""Turns similarities and labels into scores and questions."""
