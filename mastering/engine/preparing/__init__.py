"""Tags, and the cleaning that each tag calls for."""
