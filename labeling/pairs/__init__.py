"""Keeps questions, anyone's answers, and verified labels."""
