"""The text of queries."""
