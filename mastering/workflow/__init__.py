"""Does the work that crosses apps: it gathers people's decisions and passes them down as data."""
