"""What a run gives to be handed to someone else: one workbook, and one printable report."""
