"""Turns answers into the next questions, through the learner, and audits accuracy."""
