"""Rewriting a query so that Oxigraph joins its patterns in a good order."""
