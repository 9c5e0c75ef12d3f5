"""Curators' verdicts on mappings and predictions."""
