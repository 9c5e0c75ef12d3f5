"""The shipped sample, and the demo that runs on it."""
