"""Stores on a SPARQL server."""
