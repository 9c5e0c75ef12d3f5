"""Tables and lists as people save them, and database schemas."""
