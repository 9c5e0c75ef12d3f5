"""The OWL model and vocabulary, and OWL's own syntaxes."""
