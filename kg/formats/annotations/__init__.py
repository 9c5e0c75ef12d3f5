"""Annotation files: GAF, GPAD, GPI and tables of genes and terms."""
