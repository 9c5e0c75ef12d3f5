"""OMIT's alignment (Huang et al. 2014)."""
