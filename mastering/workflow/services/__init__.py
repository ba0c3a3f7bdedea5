"""Makes every write, with its role check, its transaction and its audit row."""
