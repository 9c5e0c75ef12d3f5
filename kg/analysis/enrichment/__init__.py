"""Enrichment of gene lists and rankings: what is tested, the tests, and the figures."""
