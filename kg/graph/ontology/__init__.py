"""Questions to an ontology: its terms, their names and their hierarchy."""
