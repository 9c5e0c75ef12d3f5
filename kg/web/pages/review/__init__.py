"""The pages on which curators decide."""
