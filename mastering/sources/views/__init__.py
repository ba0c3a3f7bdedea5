"""The pages of the first three stages."""
