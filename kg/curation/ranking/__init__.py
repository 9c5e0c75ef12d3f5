"""Which terms to read next, and when to stop."""
