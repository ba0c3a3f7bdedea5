"""Long work: the job row, its one runner, and the sweeper."""
