"""The pages on which a reader looks up terms and genes."""
