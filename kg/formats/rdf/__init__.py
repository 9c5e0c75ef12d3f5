"""RDF's syntaxes, read and written."""
