"""Protein sequences, and the domains and papers that are linked to them."""
