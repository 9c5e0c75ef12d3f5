"""Mapping files: SSSOM and OAEI alignments."""
