"""OWL 2 EL reasoning on plain data: no store and no files."""
