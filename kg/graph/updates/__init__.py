"""Clients' changes to datasets, as checked commits."""
