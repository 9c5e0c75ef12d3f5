"""The SPARQL endpoint and its workers."""
