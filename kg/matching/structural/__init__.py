"""Evidence from axioms, and the repair of mappings."""
