"""GO Engine (Xie et al. 2002)."""
