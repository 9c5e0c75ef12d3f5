"""Import modules: MIREOT, and syntactic locality."""
