"""Users' files in, text tables out."""
