"""Editing an ontology from Python: term by term, or through a copy in rdflib or owlready2."""
