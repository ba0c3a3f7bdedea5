"""Runs the pipeline's stages on the few records that a refresh or an arrival bears on.

The modules here choose those records, and join what the stages give to what is already stored.
"""
