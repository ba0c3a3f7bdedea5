"""Applies graded match rules: fields are scored and graded, and patterns of grades decide."""
