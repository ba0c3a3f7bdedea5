"""Takes a run's results back into the systems that the sources came from."""
