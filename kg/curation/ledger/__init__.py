"""What curators decided about a topic, and what follows from it."""
