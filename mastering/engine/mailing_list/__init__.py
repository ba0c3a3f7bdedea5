"""Makes golden records of households and company groups: one row to write to for each."""
