"""Routes for projects and members, and for accounts."""
