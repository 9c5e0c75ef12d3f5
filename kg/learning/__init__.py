"""What the learners and the analyses share."""
