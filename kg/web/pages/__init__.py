"""The pages for browsing and querying."""
