"""The pages about runs, rules, golden records and publishing."""
