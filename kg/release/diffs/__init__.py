"""What changed between two releases of an ontology."""
