"""The default method of annotating proteins."""
