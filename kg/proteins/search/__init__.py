"""Finding a protein's homologues."""
