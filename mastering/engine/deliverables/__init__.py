"""Makes what is handed to someone else after a run: one workbook, and one printable report."""
