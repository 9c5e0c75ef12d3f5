"""What to tell the writer of a query whose result is empty, short or needlessly large."""
