"""Pairs and groups of genes: interactions and orthologues."""
