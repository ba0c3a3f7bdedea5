"""From one run's clusters to lasting entity ids."""
