"""Questions to a set of annotations: its genes and its rows."""
