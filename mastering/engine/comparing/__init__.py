"""How alike two prepared records are."""
