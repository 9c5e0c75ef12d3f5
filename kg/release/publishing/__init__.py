"""Sending releases and mappings to OntoPortal registries."""
