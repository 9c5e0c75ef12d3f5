"""Evidence from names."""
