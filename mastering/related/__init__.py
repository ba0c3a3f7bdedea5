"""Serves the pages and routes of related tables, such as a donor file's gifts."""
