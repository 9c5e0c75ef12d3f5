"""Ontoloom: a knowledge graph for bio-ontologies. Only the names in `__init__.pyi` are public."""

import lazy_loader

# Each is imported on first use, so that a lookup does not pay for the learners.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
