"""Candidates for the terms that an alignment leaves: possible equivalents and broader terms."""
