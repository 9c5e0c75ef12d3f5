"""Growing a backbone ontology from its matches (Huang et al. 2014)."""
